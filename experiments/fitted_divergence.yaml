title: Least-squares backups can diverge
description: >-
  Two states are valued w and 2w, and every reward is 0, so w = 0 is exact. Yet each round of fitting multiplies
  w by 1.12 gamma, and above gamma = 0.893 it grows without bound.
lecture: Fitted value functions and fitted dynamic programming
topic: Offline data
order: 2420
source: Sutton & Barto (2018), Example 11.1
departures:
  - The book's exact backups are a log of 20 rows, in which the second state ends one time in ten.
data: data/two_states_log.csv
agents:
  Fitted iteration:
    type: fitted_q_iteration
    value: {type: linear, initial: 1, features: {type: file, file: data/two_states_features.csv}}
    resamples: 0
sweep:
  gamma: [0.8, 0.85, 0.9, 0.95]
iterations: 30
metrics: [bellman_residual, converged]
record: {weights: all}
figures:
  - {kind: weights, color: gamma, yscale: log}
expect:
  - table: weights
    iteration: 30
    statistic: value
    by: gamma
    value: {0.8: 0.037089, 0.85: 0.228617, 0.9: 1.270036, 0.95: 6.430561}
    within: 0.000001
    basis: exact
    note: w = (gamma (6 - 4 e) / 5)^k, with e = 0.1
  - {metric: converged, value: 0, basis: exact}
