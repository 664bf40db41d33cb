title: Learning Gymnasium's Blackjack
description: >
  Blackjack-v1 publishes no model, so it is called step by step. Its observations are tuples of
  integers, which a table can hold.
env: {type: gymnasium, id: Blackjack-v1, sab: true}
agents:
  Monte Carlo: mc_control
  Q-learning: {type: q_learning, alpha: 0.05}
params: {epsilon: 0.1}
runs: 10
episodes: 10_000
points: 10
metrics: [return]
expect:
  - {metric: return, episode: {from: 6000, to: 10000}, at_least: -0.2, basis: chosen, note: random play scores -0.39}
