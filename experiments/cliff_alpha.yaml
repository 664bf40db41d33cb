title: Interim and asymptotic performance on the cliff walk
lecture: RL algorithms
topic: Temporal differences
order: 1340
featured: true
source: Sutton & Barto (2018), Figure 6.3, after van Seijen et al. (2009)
description: >-
  Expected Sarsa does best at every step size, and can afford alpha = 1. Q-learning learns the path along the
  edge and keeps falling off it while it explores. Sarsa needs a small step size in the long run.
env: cliff_walking
agents:
  Sarsa: sarsa
  Expected Sarsa: expected_sarsa
  Q-learning: q_learning
params: {alpha: 0.5, epsilon: 0.1}
sweep:
  alpha: {from: 0.1, to: 1.0, step: 0.05}
regimes:
  interim: {runs: 50_000, episodes: 100}
  asymptotic: {runs: 10, episodes: 100_000}
metrics: [return]
seed: 0
figures:
  - x: alpha
    y: return
    color: agent
    style: regime
    mark_best: interim
    ylim: [-160, 0]
    lines: [best_epsilon_greedy, epsilon_greedy]
expect:
  # The published values are read off the figure, to about 0.15.
  - where: {agent: Sarsa, regime: interim}
    by: alpha
    value: {0.10: -139.3, 0.15: -114.2, 0.20: -99.5, 0.25: -90.1, 0.30: -83.4, 0.35: -78.8, 0.40: -75.4,
            0.45: -73.0, 0.50: -71.3, 0.55: -70.3, 0.60: -69.6, 0.65: -69.1, 0.70: -68.9, 0.75: -68.9,
            0.80: -68.8, 0.85: -68.8, 0.90: -68.8, 0.95: -68.8, 1.00: -72.2}
    within: 0.15
    basis: published
  - where: {agent: Expected Sarsa, regime: interim}
    by: alpha
    value: {0.10: -134.0, 0.15: -107.7, 0.20: -91.6, 0.25: -80.7, 0.30: -72.8, 0.35: -66.8, 0.40: -62.4,
            0.45: -59.0, 0.50: -56.2, 0.55: -54.0, 0.60: -52.1, 0.65: -50.5, 0.70: -49.1, 0.75: -48.0,
            0.80: -47.1, 0.85: -46.2, 0.90: -45.5, 0.95: -44.8, 1.00: -44.1}
    within: 0.15
    basis: published
  - where: {agent: Q-learning, regime: interim}
    by: alpha
    value: {0.10: -150.0, 0.15: -124.0, 0.20: -108.9, 0.25: -99.3, 0.30: -93.0, 0.35: -88.7, 0.40: -85.2,
            0.45: -82.6, 0.50: -80.6, 0.55: -78.9, 0.60: -77.5, 0.65: -76.4, 0.70: -75.3, 0.75: -74.5,
            0.80: -73.9, 0.85: -73.5, 0.90: -73.3, 0.95: -73.4, 1.00: -74.7}
    within: 0.15
    basis: published
  - where: {agent: Sarsa, regime: asymptotic}
    by: alpha
    value: {0.10: -22.0, 0.15: -22.3, 0.20: -22.6, 0.25: -23.0, 0.30: -23.4, 0.40: -24.6, 0.45: -25.6,
            0.50: -26.8}
    within: 0.15
    basis: published
  - where: {agent: Sarsa, regime: asymptotic}
    by: alpha
    value: {0.55: -28.7, 0.60: -31.0, 0.65: -34.4, 0.70: -38.5, 0.75: -44.2, 0.80: -52.4, 0.85: -64.4,
            0.90: -84.5, 0.95: -135.0, 1.00: -1037.5}
    within: 0.15
    basis: simulated
    program: benchmarks/baselines/cliff.c
    note: the mean of 30 runs
  # The means include the first episodes, which cost up to 0.2 against the exact limits.
  - {where: {agent: Q-learning, regime: asymptotic}, value: -50.800, within: 0.2, basis: exact}
  - {where: {agent: Expected Sarsa, regime: asymptotic}, value: -20.708, within: 0.2, basis: exact}
  - {table: references, where: {reference: epsilon_greedy, agent: Q-learning, regime: interim, alpha: 1}, value: -50.800, within: 0.0005, basis: exact}
  - {table: references, where: {reference: best_epsilon_greedy, agent: Sarsa, regime: interim, alpha: 1}, value: -20.708, within: 0.0005, basis: exact}
