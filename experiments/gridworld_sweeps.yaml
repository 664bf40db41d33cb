title: Iterative policy evaluation, sweep by sweep
lecture: Fitted value functions and fitted dynamic programming
topic: Policy evaluation
order: 2210
source: Sutton & Barto (2018), Figure 4.1
description: The values of the uniformly random policy, where a step pays -1 and the two corners end the episode.
env:
  type: gridworld
  map: |
    G...
    ....
    ....
    ...G
agents: {Random policy: iterative_policy_evaluation}
record: {values: [1, 2, 3, 10], policy: [1, 2, 3, 10]}
figures:
  - {kind: grid, panels: iteration}
expect:
  - {table: values, iteration: 1, value: -1, basis: published}
  - {table: values, iteration: 2, by: state, value: {"0,1": -1.7, "0,2": -2, "1,1": -2}, within: 0.051, basis: published}
  - {table: values, iteration: 3, by: state, value: {"0,1": -2.4, "0,2": -2.9, "0,3": -3.0, "1,1": -2.9}, within: 0.051, basis: published}
  - {table: values, iteration: 10, by: state, value: {"0,1": -6.1, "0,2": -8.4, "0,3": -9.0, "1,1": -7.7}, within: 0.051, basis: published}
  - {table: values, by: state, value: {"0,1": -14, "0,2": -20, "0,3": -22, "1,1": -18, "1,2": -20}, within: 1e-6, basis: published}
  - {table: policy, iteration: 3, where: {state: ["0,2", "2,0"]}, value: 1, basis: published, note: greedy is optimal from here on}
