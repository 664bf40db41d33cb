title: The gambler's problem
lecture: RL algorithms
topic: Planning, and learning a model
order: 1120
source: Sutton & Barto (2018), Figure 4.3
description: Value iteration for a coin that wins 40% of the time. The value is the chance of reaching 100.
departures:
  - Sweeps are synchronous. The book does not give its order of updates, so its early curves differ.
  - Every best stake is drawn. The book draws one for each capital.
env: gambler
agents: {Value iteration: {type: value_iteration, tolerance: 1e-12}}
record: {values: [1, 2, 3]}
figures:
  - {kind: values, color: iteration}
  - {kind: values, name: policy, y: action, title: Every optimal stake, ylabel: Stake}
expect:
  - {table: values, by: state, value: {25: 0.16, 50: 0.40, 75: 0.64}, basis: published}
  - {table: values, by: state, value: {1: 0.002066, 10: 0.043463, 51: 0.403098, 99: 0.964333}, within: 5e-7, basis: exact}
  - {table: policy, where: {state: 50, action: 50}, value: 1, basis: published}
  - {table: policy, where: {state: [25, 75], action: 25}, value: 1, basis: published}
