title: With a discount, every way to evaluate a policy has the same limit
lecture: RL algorithms
topic: Temporal differences
order: 1348
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  The policy moves at random on a small grid with a discount. With a feature for each state, the TD fixed point is the
  true value, so all the estimates meet there. They differ in how soon.
env: {type: gridworld, map: ["..G", "S.."], goal_reward: 4}
gamma: 0.8
agents:
  Monte Carlo: mc_prediction
  TD: {type: td_prediction, alpha: {type: by_visits, power: 0.7}}
  LSTD: {type: lstd, value: {type: linear, features: one_hot}}
  Sherman-Morrison: {type: lstd, solve: incremental, value: {type: linear, features: one_hot}}
  Importance sampling: {type: importance_sampling, behaviour: [0.3, 0.3, 0.2, 0.2]}
params: {policy: uniform}
runs: 200
episodes: 3000
points: {count: 20, log: true}
score: last
metrics: [rms_error]
figures:
  - {yscale: log}
expect:
  - {table: values, value: exact, within: 0.005, basis: exact}
