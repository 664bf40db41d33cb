title: A random walker teaches the values of other policies
lecture: RL algorithms
topic: Temporal differences
order: 1345
source: UCSB CS292F, lecture 5 (a claim with no published figure); the problem is Sutton & Barto's Example 6.6
description: >-
  Every move is uniformly random. From these moves Q-learning finds the optimal values, and the route along the edge.
  Expected Sarsa finds those of the best policy that explores one time in ten, which keeps away from it.
env: cliff_walking
agents:
  Q-learning: q_learning
  "Expected Sarsa, target ε = 0.1": {type: expected_sarsa, target_epsilon: 0.1}
params: {alpha: 0.5, behaviour: uniform}
runs: 20
steps: 1_000_000
points: {count: 40, log: true}
score: last
metrics: [start_value]
record: {policy: [1_000_000]}
figures:
  - {where: {step: {from: 100}}, xscale: log, ylim: [-21, 0], lines: [optimal, {value: -17.950921, label: "Best with ε = 0.1: −17.95"}]}
  - {kind: grid, name: paths, title: The greedy routes learned from random moves, path: true}
expect:
  - {where: {agent: Q-learning}, value: -13, within: 0.001, basis: exact}
  - {where: {agent: "Expected Sarsa, target ε = 0.1"}, value: -17.950921, within: 0.001, basis: exact,
     note: "the start's best Q under that policy, by value iteration"}
