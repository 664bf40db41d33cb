title: Softmax policy gradient on a chain
lecture: Fitted value functions and fitted dynamic programming
topic: Estimating the policy gradient
order: 2130
source: Harvard CS/Stat 184, fitted dynamic programming (a claim with no published figure)
description: Exact gradient ascent approaches the optimal value, and ascent on sampled gradients follows it. With no baseline, noise sends some runs to a worse policy.
departures: ["Sampled trajectories are cut at 100 steps, which leaves out less than 0.0003 of the value."]
env: chain
max_steps: 100
agents:
  Exact gradient: exact_gradient
  Reward to go: {type: policy_gradient, estimator: reward_to_go}
  Minus a baseline: {type: policy_gradient, estimator: baseline, critic: table}
params: {alpha: 1, actor: table, trajectories: 10}
runs: 20
iterations: 500
points: {count: 40, log: true}
metrics: [policy_value]
figures:
  - {xscale: log, lines: [optimal]}
expect:
  - {where: {agent: [Exact gradient, Minus a baseline]}, at_least: 5.367, basis: chosen, note: within 1% of the optimum}
  - {table: runs, at_most: 5.421, basis: exact}
  - {iteration: 500, above: {iteration: 1}, basis: chosen}
