title: Every estimator is unbiased, but their variances differ
lecture: Fitted value functions and fitted dynamic programming
topic: Estimating the policy gradient
order: 2120
source: Harvard CS/Stat 184, fitted dynamic programming (a claim with no published figure)
description: >-
  At the uniform policy of a random problem with horizon 10, each estimator's squared error falls as 1 / N.
  Dropping past rewards, and then subtracting a baseline, each lowers it several times over.
env: {type: random_mdp, states: 5, actions: 3}
gamma: 1
horizon: 10
agents:
  Whole return: {type: policy_gradient, estimator: whole_return}
  Reward to go: {type: policy_gradient, estimator: reward_to_go}
  Q: {type: policy_gradient, estimator: q}
  Minus a baseline: {type: policy_gradient, estimator: baseline, critic: table, critic_trajectories: 200}
  Advantage: {type: policy_gradient, estimator: advantage}
  Log-linear: {type: policy_gradient, estimator: log_linear}
params: {alpha: 0, actor: table}
sweep:
  trajectories: [1, 10, 100, 1000]
runs: 40
iterations: 5
score: mean
metrics: [gradient_error]
figures:
  - {x: trajectories, xscale: log, yscale: log, xlabel: Trajectories N, lines: [{slope: -1, through: [1, 20], label: 1 / N}]}
expect:
  # One trajectory's variance, divided by N.
  - {where: {agent: Whole return}, by: trajectories, value: {1: 279, 10: 27.9, 100: 2.79, 1000: 0.279}, basis: simulated,
     program: independent/gradient_variance.py}
  - {where: {agent: Reward to go}, by: trajectories, value: {1: 109.2, 10: 10.92, 100: 1.092, 1000: 0.1092}, basis: simulated,
     program: independent/gradient_variance.py}
  - where: {trajectories: 100}
    by: agent
    value: {Q: 1.060, Minus a baseline: 0.0358, Advantage: 0.001977, Log-linear: 0.003099}
    basis: simulated
    program: independent/gradient_variance.py
