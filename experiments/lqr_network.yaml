title: A Gaussian policy with a network for its mean
lecture: Fitted value functions and fitted dynamic programming
topic: Estimating the policy gradient
order: 2115
source: Harvard CS/Stat 184, fitted dynamic programming (a claim with no published figure); the Riccati equation gives the optimum
description: >-
  The network is not told that the best action is linear in the state. Its mean action still comes close to the
  optimal value.
departures: [The step size and sigma were chosen with another seed than this one.]
env: {type: lqr, start: [1, 1]}
max_steps: 10
agents:
  Network: {type: policy_gradient, actor: {type: mlp, hidden: [16], optimizer: adam}}
  Linear: {type: policy_gradient, actor: {type: linear, features: inputs}}
params:
  alpha: 0.005
  critic: {type: linear, features: polynomial}
  sigma: 0.25
  trajectories: 100
runs: 60
iterations: 60
test_episodes: 1
points: {count: 14, log: true}
metrics: [test_discounted_return]
record: {weights: [1]}
figures:
  - {xscale: log, ylabel: Value of the mean action, lines: [optimal]}
expect:
  - {at_least: -1.5, basis: chosen, note: "the first policy, which does nothing, is worth -6.51"}
  - {iteration: 60, above: {iteration: 1}, basis: chosen}
  - {table: references, where: {metric: test_discounted_return}, value: -1.305232, within: 0.000001, basis: exact}
  - {table: weights, iteration: 1, where: {agent: Linear, weight: 1}, value: -0.24574, basis: exact,
     note: "the first step is -alpha q sum_t gamma^t (2 t + t (t - 1) sigma^2), with q = 0.9"}
