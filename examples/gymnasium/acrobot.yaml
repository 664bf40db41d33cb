title: Swinging up Gymnasium's Acrobot with tile coding
description: >
  Acrobot-v1 observes six real numbers, so the agents use features. Its time limit of 500 steps cuts an
  episode short without ending it, so they still bootstrap there.
env: {type: gymnasium, id: Acrobot-v1}
agents:
  Sarsa: sarsa
  Q-learning: q_learning
params:
  alpha: 0.5/8
  epsilon: 0
  value: {type: linear, features: {type: tiles, tilings: 8, tiles: [2, 2, 2, 2, 6, 6]}}
runs: 10
episodes: 60
points: 12
metrics: [steps]
expect:
  - {metric: steps, episode: 60, at_most: 300, basis: chosen, note: random play nearly always takes all 500}
