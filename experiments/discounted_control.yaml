title: Off-policy rules learn the optimum, on-policy rules do not
lecture: RL algorithms
topic: Temporal differences
order: 1347
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  A small grid with a discount, where a move costs 1 and the goal pays 4. All five rules explore three times in ten.
  The two that back up a maximum find the optimal values, and the others those of the best policy that explores so often.
env: {type: gridworld, map: ["..G", "S.."], goal_reward: 4}
gamma: 0.8
agents:
  Q-learning: q_learning
  Double Q-learning: double_q_learning
  Sarsa: sarsa
  Expected Sarsa: expected_sarsa
  Monte Carlo: {type: mc_control, visits: every}
params: {alpha: {type: by_visits, power: 0.8}, epsilon: 0.3}
runs: 200
episodes: 20_000
points: {count: 30, log: true}
score: last
metrics: [start_value]
figures:
  - {lines: [optimal, {value: 0.080087, label: "Best with ε = 0.3"}]}
expect:
  - {where: {agent: [Q-learning, Double Q-learning]}, value: 0.76, within: 0.005, basis: exact, note: "-1 - 0.8 + 0.64 x 4"}
  - {where: {agent: [Sarsa, Expected Sarsa, Monte Carlo]}, value: 0.080087, within: 0.005, basis: exact,
     note: "the start's best Q under that policy, by value iteration. The larger of two noisy estimates is a little high"}
