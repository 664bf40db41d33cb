title: Fitted Q-iteration with a finite horizon
description: >-
  With 20 steps to go, a state's value depends on the time. A model for each step and one model with time
  among its inputs both approach backward induction's values; a model that ignores time cannot.
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2310
source: Harvard CS/Stat 184, fitted dynamic programming
departures:
  - The lecture has no figure, so the error is measured against backward induction.
  - Episodes begin in a random state, at a random time, so that every value has data.
  - The model with time interpolates between 11 moments, so it keeps a small error of its own. On
    the least data it now and then diverges, as linear fitted Q-iteration may.
env:
  type: gridworld
  map: |
    S....
    .##..
    ....G
  slip: 0.3
horizon: 20
agents:
  A model a step: {type: fitted_q_iteration, time: per_step}
  One model with time:
    type: fitted_q_iteration
    time: in_state
    value: {type: linear, ridge: 0.1, features: {type: interpolation, knots: [3, 5, 11]}}
  One model without time: {type: fitted_q_iteration, time: ignored}
params: {exploring_starts: true, tolerance: 1e-5}
runs: 30
episodes: 100_000
points: [1000, 3000, 10_000, 30_000, 100_000]
score: last
metrics: [rms_error]
figures:
  - {xlabel: Trajectories N, xscale: log, yscale: log, lines: [{value: 1.2997, label: least error without time}]}
expect:
  - {where: {agent: One model without time}, metric: rms_error, at_least: 1.2997, basis: exact,
     note: the spread over time of backward induction's values which no timeless function can remove}
  - {where: {agent: [A model a step, One model with time]}, metric: rms_error, at_most: 0.13, basis: chosen,
     note: a tenth of that}
