title: Maximization bias
lecture: RL algorithms
topic: Temporal differences
order: 1350
source: Sutton & Barto (2018), Figure 6.5
description: >-
  Going left loses 0.1 on average, but the best of ten noisy estimates looks like a gain, so Q-learning goes
  left far more often than exploration requires. Double Q-learning lets one table choose and the other judge.
departures:
  - The book does not say how many actions B has. Ten fits its curves.
  - Its Double Q curve fits an argmax that takes the first of tied actions, which is not our default.
env: max_bias
agents:
  Q-learning: q_learning
  Double Q-learning: {type: double_q_learning, target_ties: first}
params: {alpha: 0.1, epsilon: 0.1}
runs: 100_000
episodes: 300
metrics: [went_left]
figures:
  - {y: went_left, percent: true, ylim: [0, 100], lines: [{value: 0.05, label: optimal}]}
expect:
  - {episode: 1, value: 0.5, basis: exact, note: the first choice is a tie}
  - where: {agent: Q-learning}
    by: episode
    value: {10: 0.87, 20: 0.94, 25: 0.935, 50: 0.83, 100: 0.46, 150: 0.24, 200: 0.155, 300: 0.12}
    within: 0.02
    basis: published
  - where: {agent: Double Q-learning}
    by: episode
    value: {10: 0.47, 20: 0.32, 25: 0.27, 50: 0.14, 100: 0.094, 150: 0.078, 200: 0.073, 300: 0.068}
    within: 0.02
    basis: published
  - where: {agent: Q-learning}
    by: episode
    value: {3: 0.551, 10: 0.870, 20: 0.939, 25: 0.933, 50: 0.825, 100: 0.461, 150: 0.236, 200: 0.155, 300: 0.118}
    within: 0.003
    basis: simulated
    program: independent/max_bias.py
  - where: {agent: Double Q-learning}
    by: episode
    value: {3: 0.500, 10: 0.465, 20: 0.318, 25: 0.265, 50: 0.145, 100: 0.091, 150: 0.080, 200: 0.074, 300: 0.068}
    within: 0.003
    basis: simulated
    program: independent/max_bias.py
