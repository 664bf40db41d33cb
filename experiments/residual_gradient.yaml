title: The full gradient of the TD error finds the wrong values
lecture: RL algorithms
topic: Function approximation
order: 1460
source: Sutton & Barto (2018), Example 11.2
description: >-
  A leads to B or C, which end with 1 and 0. Semi-gradient TD finds the true values. Descending the squared TD
  error also pulls B and C towards A, to make the step from A less surprising.
env: a_split
agents:
  Semi-gradient TD: td_prediction
  Residual gradient: residual_gradient
params:
  alpha: {type: by_episode, start: 0.1, offset: 100}
runs: 200
episodes: 20_000
points: log
score: last
metrics: [rms_error]
figures:
  - {kind: values, lines: [policy]}
expect:
  - {table: values, where: {agent: Semi-gradient TD}, by: state, value: {A: 0.5, B: 1, C: 0}, within: 0.001, basis: published}
  - {table: values, where: {agent: Residual gradient}, by: state, value: {A: 0.5, B: 0.75, C: 0.25}, within: 0.001, basis: published}
