title: Model-based and model-free learning from the same number of samples
lecture: RL algorithms
topic: Planning, and learning a model
order: 1140
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  On a small slippery grid every error falls towards 0, and the TD methods need less data than Monte Carlo. The
  plug-in estimator stays ahead throughout, but it chooses where to sample, which the others cannot.
env:
  type: gridworld
  map: |
    ...G
    .#.H
    ....
  slip: 0.2
  step_reward: 0
  goal_reward: 1
  hazard_reward: -1
  hazard: end
gamma: 0.9
agents:
  Plug-in: {type: plug_in, known_rewards: false}
  Q-learning: {type: q_learning, alpha: &falling {type: by_visits, offset: 3}}
  Sarsa: {type: sarsa, alpha: *falling}
  Monte Carlo: mc_control
params:
  epsilon: {type: by_visits, offset: 100, power: 0.4}
runs: 50
steps: 3_000_000
points: [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000]
score: last
metrics: [max_q_error]
figures:
  - {xscale: log, yscale: log, xlabel: Samples used}
expect:
  - {step: 3000, above: {step: 100_000}, basis: chosen}
  - {step: 100_000, above: {step: 3_000_000}, basis: chosen}
  - {where: {agent: Plug-in}, at_most: 0.02, basis: chosen, note: a fiftieth of the error of knowing nothing}
  # These only guard what we measure. Q-learning ends near 0.021, so it does not keep to the plug-in's bound.
  - {where: {agent: Q-learning}, at_most: 0.03, basis: chosen}
  - {where: {agent: Sarsa}, at_most: 0.07, basis: chosen}
  - {where: {agent: Monte Carlo}, at_most: 0.12, basis: chosen}
  - {where: {agent: Monte Carlo}, step: 3_000_000, above: {agent: [Q-learning, Sarsa]}, basis: chosen}
