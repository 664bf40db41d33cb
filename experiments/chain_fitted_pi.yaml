title: Fitted policy iteration on the chain walk
description: >-
  One random walk is reused in every round. Polynomials are enough for 4 and for 20 states; with 50 they give
  a good policy that is never optimal, and Gaussian bumps come closer. Each policy's fixed point is solved for,
  as in the paper: with `evaluation: iterative`, most 20-state runs diverge.
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2320
source: Lagoudakis & Parr (2003), sections 9.1 and 9.2
departures:
  - The paper shows single runs; these are means over many datasets.
env: chain
agents:
  Fitted PI: {type: fitted_policy_iteration, evaluation: fixed_point, policy: [1, 0]}
regimes:
  4 states:
    env: {type: chain, states: 4, rewards: [2, 3]}
    transitions: 50
    value: {type: linear, features: {type: polynomial, order: 2}}
  20 states:
    env: {type: chain, states: 20}
    transitions: 5000
    value: {type: linear, features: {type: polynomial, order: 4}}
  50 states:
    env: {type: chain, states: 50, rewards: [10, 41]}
    transitions: 10_000
    value: {type: linear, features: {type: polynomial, order: 4}}
  50 states, Gaussians:
    env: {type: chain, states: 50, rewards: [10, 41]}
    transitions: 10_000
    value: {type: linear, features: {type: radial, centres: 10, sigma: 4}}
runs: 100
iterations: 12
metrics: [wrong_actions, policy_value, iterations, converged]
figures:
  - {y: wrong_actions, color: regime}
  - kind: values
    title: Fitted values can be far too low, and still rank the actions well
    note: Each curve is the fit's own estimate, not the true value of its greedy policy.
    panels: regime
    lines: [optimal]
expect:
  - {where: {regime: [4 states, 20 states]}, metric: wrong_actions, statistic: median, value: 0, basis: published}
  # A median of whole numbers moves by whole steps.
  - {metric: wrong_actions, statistic: median, by: regime, value: {50 states: 6, "50 states, Gaussians": 1}, within: 1, basis: simulated,
     program: independent/chain_walk.py}
  - {metric: iterations, statistic: median, by: regime, value: {4 states: 3, 20 states: 5}, within: 1, basis: simulated,
     program: independent/chain_walk.py}
  - {table: values, where: {regime: 20 states}, statistic: exact, by: state, value: {1: 9.0226, 10: 2.8820},
     within: 0.0001, basis: exact}
