title: Values on the 5x5 gridworld
lecture: RL algorithms
topic: Planning, and learning a model
order: 1110
source: Sutton & Barto (2018), Figures 3.2 and 3.5
description: Any move from A pays 10 and lands on a, and any from B pays 5 and lands on b. Hitting the edge pays -1.
env:
  type: gridworld
  map: |
    . A . B .
    . . . . .
    . . . b .
    . . . . .
    . a . . .
  cells: {A: {reward: 10, jump: a}, B: {reward: 5, jump: b}, a: {}, b: {}}
  step_reward: 0
  bump_reward: -1
gamma: 0.9
agents:
  Random policy: iterative_policy_evaluation
  Value iteration: value_iteration
  Q-value iteration: q_value_iteration
  Policy iteration: policy_iteration
metrics: [start_value, iterations]
figures:
  - {kind: grid, where: {agent: [Random policy, Value iteration]}, panels: agent}
expect:
  - table: values
    where: {agent: Random policy}
    by: state
    value: {"0,0": 3.3, "0,1": 8.8, "0,2": 4.4, "0,3": 5.3, "0,4": 1.5, "2,2": 0.7, "4,0": -1.9, "4,4": -2.0}
    within: 0.05
    basis: published
  - table: values
    where: {agent: [Value iteration, Q-value iteration, Policy iteration]}
    by: state
    value: {"0,0": 21.9775, "0,1": 24.4194, "0,3": 19.4194, "0,4": 17.4775, "2,2": 17.8018, "4,4": 11.6797}
    within: 0.00005
    basis: exact
  - {table: values, value: exact, within: 1e-8, basis: exact}
  - {table: policy, where: {agent: Value iteration, state: "1,0"}, by: action, value: {up: 0.5, right: 0.5}, basis: published}
  - {table: policy, where: {agent: Value iteration, state: "0,1"}, value: 0.25, basis: published}
