title: Fitted Q-iteration on the car on the hill, with Extra-Trees
description: >-
  The experiment that made fitted Q-iteration known. Trees need no grid, and from the same 1,000 random episodes
  they come much closer to the best possible score, 0.36. It needs the sklearn extra, and takes minutes.
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2340
source: Ernst, Geurts & Wehenkel (2005), section 5.3
departures:
  - Episodes are cut at 300 steps, after which a reward is worth under a millionth.
gallery: false
env: car_on_hill
max_steps: 300
agents:
  Extra-Trees: {type: fitted_q_iteration, value: {type: extra_trees, trees: 50}, trajectories: 1000}
runs: 1
iterations: 50
points: [1, 5, 10, 15, 20, 30, 40, 50]
metrics: [test_discounted_return]
figures:
  - {lines: [{value: 0.36, label: optimal}]}
  - {kind: heatmap}
expect:
  - {table: runs, metric: test_discounted_return, value: 0.29, within: 0.05, basis: published,
     note: one dataset against the paper's one; another seed may differ by more}
