title: The short corridor needs a random policy
lecture: RL algorithms
topic: Policy gradients
order: 1510
source: Sutton & Barto (2018), Example 13.1
description: >-
  The features cannot tell the states apart, so a policy is one probability. The best is 2 - sqrt(2), far from
  the 0.05 and 0.95 of the two epsilon-greedy policies.
env: short_corridor
agents:
  Exact value: {type: policy_evaluation, policy: {type: fixed, probabilities: {right: 0.5}}}
sweep:
  policy.probabilities.right: {from: 0.04, to: 0.98, step: 0.01}
metrics: [start_value]
figures:
  - x: policy.probabilities.right
    xlabel: Probability of right
    ylabel: J, the value of the start
    mark_best: true
    prefer: higher
    lines: [{value: -11.656854, label: "Best: −11.66, at 0.586"}]
    marks: {0.05: ε-greedy left, 0.95: ε-greedy right}
expect:
  - {by: policy.probabilities.right, value: {0.05: -82.1053, 0.5: -12, 0.95: -44.2105}, within: 0.00005, basis: exact}
  - {where: {policy.probabilities.right: 0.59}, value: -11.6, within: 0.06, basis: published}
  - {at_most: -11.656854, basis: exact}
