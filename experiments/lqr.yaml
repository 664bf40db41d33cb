title: A Gaussian policy finds the regulator's gains
lecture: Fitted value functions and fitted dynamic programming
topic: Estimating the policy gradient
order: 2110
source: The Riccati equation gives the optimum; the problem is MushroomRL's, without its clipping
description: The mean action is K x. Policy gradient with a fitted baseline takes K to the Riccati solution, whose off-diagonal gains are 0.
departures: [The step size and sigma were chosen with another seed than this one. The best gains do not depend on sigma.]
env: lqr
agents:
  Policy gradient:
    type: policy_gradient
    actor: {type: linear, features: inputs, optimizer: adam}
    critic: {type: linear, features: polynomial}
    alpha: {type: ramp, start: 0.06, end: 0, episodes: 1000}
    sigma: 4
    trajectories: 50
runs: 10
iterations: 1000
test_episodes: 1
points: 50
metrics: [test_discounted_return]
record: {weights: all}
figures:
  - {kind: weights, lines: [optimal], ylabel: Gains}
  - {name: value, title: The value of the mean policy, lines: [optimal]}
expect:
  - {table: weights, by: weight, value: {1: -0.899083, 2: 0, 3: 0, 4: -0.240253}, within: 0.02, basis: exact}
  - {table: references, value: -130.6136, within: 0.00005, basis: exact}
