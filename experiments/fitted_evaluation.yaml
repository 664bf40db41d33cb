title: Direct and iterative fitted evaluation
description: >-
  On the 1,000-state walk with ten groups, the direct fit tends to the best approximation that the groups
  allow. The iterative fit needs less data at first, but tends to the TD fixed point, which is worse.
lecture: Fitted value functions and fitted dynamic programming
topic: Policy evaluation
order: 2220
source: Harvard CS/Stat 184, fitted dynamic programming; the problem is Sutton & Barto's Example 9.1
departures:
  - The lecture has no figure, so the targets are the exact limits.
env: walk1000
agents:
  Direct: {type: fitted_evaluation, method: direct}
  Iterative: {type: fitted_evaluation, method: iterative, tolerance: 1e-6}
params:
  value: {type: linear, features: {type: aggregation, groups: 10}}
runs: 28
episodes: 10_000
points: [10, 30, 100, 300, 1000, 3000, 10_000]
score: last
metrics: [weighted_rms_error]
figures:
  - {xlabel: Trajectories N, xscale: log, ylim: [0, 0.5], lines: [projection, td_fixed_point]}
  - {kind: values, lines: [policy]}
expect:
  - {where: {agent: Direct}, metric: weighted_rms_error, value: 0.0544, within: 0.002, basis: exact,
     note: the best weighted projection; the allowance is for what 10000 trajectories leave}
  - {where: {agent: Iterative}, metric: weighted_rms_error, value: 0.1167, within: 0.002, basis: exact,
     note: the TD fixed point}
