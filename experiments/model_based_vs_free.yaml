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
  - {step: 3000, above: {step: 3_000_000}}
  - {at_most: 0.1, within: 0.02, note: about a tenth of the error of knowing nothing}
  - {where: {agent: Monte Carlo}, step: 3_000_000, above: {agent: [Q-learning, Sarsa]}}
