title: Features for the 1,000-state walk
lecture: RL algorithms
topic: Function approximation
order: 1450
source: Sutton & Barto (2018), Figures 9.5 and 9.10
description: Gradient Monte Carlo learns faster with Fourier features than with polynomials, and further with many tilings than with one.
departures: ["60 runs rather than 30. The final error is the mean over the last 1,000 episodes, as it wanders."]
env: walk1000
agents:
  Polynomial:
    type: mc_prediction
    alpha: 1e-4
    value: {type: linear, features: polynomial}
    sweep: {value.features.order: [5, 10, 20]}
  Fourier:
    type: mc_prediction
    alpha: 5e-5
    value: {type: linear, features: fourier}
    sweep: {value.features.order: [5, 10, 20]}
  One tiling: {type: mc_prediction, alpha: 1e-4, value: {type: linear, features: {type: tiles, tilings: 1, tiles: 5}}}
  50 tilings: {type: mc_prediction, alpha: 0.0001/50, value: {type: linear, features: {type: tiles, tilings: 50, tiles: 5}}}
runs: 60
episodes: 5000
points: 50
score: {last: 1000}
metrics: [weighted_rms_error]
figures:
  - {x: episode, title: Polynomial and Fourier bases, where: {agent: [Polynomial, Fourier]}, color: agent, style: value.features.order, labels: {value.features.order: order}, ylim: [0, 0.42]}
  - {x: episode, name: tiles, title: One tiling and many, where: {agent: [One tiling, 50 tilings]}, ylim: [0, 0.42]}
expect:
  - {episode: 0, value: 0.4054, within: 0.00005, basis: exact}
  - {where: {agent: Polynomial}, at_least: 0.12, at_most: 0.135, within: 0.01, basis: published}
  - {by: agent, value: {Fourier: 0.06, One tiling: 0.115, 50 tilings: 0.075}, within: 0.01, basis: published}
  - {where: {agent: One tiling}, at_least: 0.1049, basis: exact}
  - {where: {agent: Polynomial}, above: {agent: Fourier}, basis: published}
  - {where: {agent: One tiling}, above: {agent: 50 tilings}, basis: published}
