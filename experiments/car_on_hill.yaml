title: Fitted Q-iteration on the car on the hill, with grids
description: >-
  From 1,000 episodes of random driving, of which very few reach the top, fitted Q-iteration learns to back up
  and climb. The score is the mean discounted return from 289 starts; the best possible is 0.36.
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2330
source: Ernst, Geurts & Wehenkel (2005), section 5.3
departures:
  - The paper reports its best grids on one dataset; these are means over fresh datasets.
  - The linear grid is bilinear, and has a ridge of 0.1, found by trial. With none, most runs diverge.
  - Episodes are cut at 300 steps, after which a reward is worth under a millionth.
env: car_on_hill
max_steps: 300
agents:
  Constant 18 by 18:
    type: fitted_q_iteration
    value: {type: linear, features: {type: aggregation, groups: 18}}
  Linear 14 by 14:
    type: fitted_q_iteration
    value: {type: linear, ridge: 0.1, features: {type: interpolation, knots: 14}}
params: {trajectories: 1000}
runs: 30
iterations: 50
points: [1, 10, 20, 50]
metrics: [test_discounted_return]
figures:
  - {lines: [{value: 0.36, label: optimal}]}
  - {kind: heatmap, panels: agent, note: "Random driving reaches only part of the plane, and far from it a fit stays near 0."}
expect:
  - {where: {agent: Linear 14 by 14}, metric: test_discounted_return, value: 0.25, within: 0.05, basis: published,
     note: the paper's is one dataset; datasets differ by an sd of 0.025}
  - where: {agent: Constant 18 by 18}
    metric: test_discounted_return
    value: 0.21
    within: 0.005
    basis: published
    miss: >-
      The constant grid scores about 0.14, not 0.21. The paper's number is the best of many grids on one dataset,
      and ours is one grid's mean over fresh datasets.
  - {where: {agent: Constant 18 by 18}, metric: test_discounted_return, at_least: 0.11, basis: chosen}
  - {where: {agent: Linear 14 by 14}, metric: test_discounted_return, above: {agent: Constant 18 by 18}, basis: published}
