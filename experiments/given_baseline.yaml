title: A given baseline b(s) takes the noise out of REINFORCE
lecture: RL algorithms
topic: Policy gradients
order: 1525
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  Each of three steps pays 11 for the better action and 10 for the worse, so a return says more about the step than about
  the action. No baseline changes the mean update. But without the first policy's values as b(s), noise locks many runs
  into a worse action. The constant is the mean of those three values.
env: {type: mdp, file: data/three_steps.csv}
gamma: 0.8
agents:
  b(s): {type: reinforce, baseline: {first: 25.62, second: 18.9, third: 10.5}}
  Constant b: {type: reinforce, baseline: 18.34}
  No baseline: reinforce
params: {alpha: 0.1, actor: linear}
runs: 4000
episodes: 1000
points: {count: 30, log: true}
score: last
metrics: [discounted_return]
record: {weights: [1]}
figures:
  - {xscale: log, lines: [optimal]}
expect:
  - {table: weights, episode: 1, where: {agent: b(s)}, by: weight, value: {1: 0.025, 3: 0.02, 5: 0.016}, basis: exact,
     note: alpha gamma^t / 4 for each step's better action}
  - {episode: 1, value: 25.62, basis: exact, note: the first policy's value}
  - {where: {agent: b(s)}, at_least: 26.8, basis: chosen}
  - {where: {agent: b(s)}, above: {agent: Constant b}, basis: chosen}
  - {where: {agent: Constant b}, above: {agent: No baseline}, basis: chosen}
