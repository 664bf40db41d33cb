title: Semi-gradient Sarsa with tile coding on mountain car
lecture: RL algorithms
topic: Function approximation
order: 1430
source: Sutton & Barto (2018), Figures 10.1 and 10.2
description: Weights of 0 are optimistic, which drives all the exploration. The surface is the learned cost to go.
departures:
  - Epsilon is 0. The caption says epsilon-greedy, but only 0 gives its curves.
  - The book's surfaces come from one run of Sarsa(lambda), so only their shape is comparable.
env: mountain_car
agents:
  Sarsa: {type: sarsa, epsilon: 0, value: {type: linear, features: {type: tiles, tilings: 8, tiles: 8}}}
sweep:
  alpha: [0.1/8, 0.2/8, 0.5/8]
runs: 100
episodes: 500
metrics: [steps]
record: {values: [12, 104]}
figures:
  - {x: episode, color: alpha, yscale: log, ylim: [100, 1000], smooth: 9}
  - {kind: heatmap, name: cost_to_go, title: The cost to go, where: {alpha: 0.5/8}, panels: episode, negate: true, surface: true}
expect:
  - {episode: {from: 96, to: 105}, by: alpha, value: {0.1/8: 207, 0.2/8: 163, 0.5/8: 142}, within: 6, basis: published}
  - {episode: {from: 491, to: 500}, by: alpha, value: {0.1/8: 135, 0.2/8: 124, 0.5/8: 116}, within: 4, basis: published}
  - {episode: {from: 1, to: 50}, where: {alpha: 0.5/8}, value: 283, within: 3, basis: published}
