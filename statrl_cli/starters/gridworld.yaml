# Run it with: statrl sweep NAME.yaml
# `statrl list envs gridworld` explains every parameter.
title: My gridworld
env:
  type: gridworld
  map: |            # S start, G goal, # wall, H hazard
    ......G
    .##.#..
    ...H...
    S..H...
  slip: 0.05
agents:
  Sarsa: sarsa
  Q-learning: q_learning
params: {alpha: 0.3, epsilon: 0.1}
runs: 200
episodes: 300
