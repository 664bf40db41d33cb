title: State aggregation on the 1,000-state walk
lecture: RL algorithms
topic: Function approximation
order: 1440
source: Sutton & Barto (2018), Figures 9.1 and 9.2
description: >-
  With ten groups of states, gradient Monte Carlo approaches the best fit under the visit distribution, and
  semi-gradient TD a fixed point that is twice as far from the true values.
departures: [The book shows one run; this is the mean of 30. It gives no step size for TD.]
env: walk1000
agents:
  Gradient MC: {type: mc_prediction, alpha: 2e-5}
  Semi-gradient TD: {type: td_prediction, alpha: 2e-4}
params:
  value: {type: linear, features: {type: aggregation, groups: 10}}
runs: 30
episodes: 100_000
points: 50
score: last
metrics: [weighted_rms_error]
record: {weights: [100_000]}
figures:
  - {kind: values, lines: [policy]}
  - {name: error, title: Root mean squared value error, ylim: [0, 0.42], lines: [td_fixed_point, projection]}
expect:
  - {episode: 0, value: 0.4054, within: 0.00005, basis: exact}
  - {table: references, where: {agent: Gradient MC}, by: reference, value: {projection: 0.0544, td_fixed_point: 0.1167}, within: 0.00005, basis: exact}
  - {table: values, statistic: exact, by: state, value: {1: -0.9220, 100: -0.7542, 250: -0.4727, 500: -0.0009}, within: 0.00005, basis: exact}
  - {where: {agent: Gradient MC}, value: 0.0544, within: 0.002, basis: exact}
  - {where: {agent: Gradient MC}, table: weights, by: weight, value: {1: -0.82, 10: 0.82}, within: 0.015, basis: published}
  - {where: {agent: Semi-gradient TD}, value: 0.1167, within: 0.003, basis: exact}
  - table: weights
    where: {agent: Semi-gradient TD}
    by: weight
    value: {1: -0.6932, 2: -0.4805, 3: -0.3033, 4: -0.1458, 5: -0.0009, 6: 0.1224, 7: 0.2497, 8: 0.3881, 9: 0.5437, 10: 0.7305}
    within: 0.005
    basis: exact
