title: Discounting slows the learning of later steps, unless Adam rescales it
lecture: Fitted value functions and fitted dynamic programming
topic: Estimating the policy gradient
order: 2140
source: The policy gradient theorem (no published figure)
description: >-
  Three steps offer the same choice, but the gradient at step h has the factor gamma^h, sampled or exact. Adam divides
  each weight's gradient by its size, so all three move alike.
departures: ["The lecture has a horizon and no discount; here gamma is 0.5."]
env: {type: mdp, file: data/three_steps.csv}
gamma: 0.5
agents:
  Exact gradient: exact_gradient
  Sampled gradient: {type: policy_gradient, critic: table, trajectories: 50}
  Exact gradient with Adam: {type: exact_gradient, actor: {type: linear, optimizer: adam}}
params: {alpha: 0.1}
runs: 30
iterations: 30
metrics: [policy_value]
record: {weights: all}
figures:
  - kind: weights
    panels: agent
    where: {weight: [1, 3, 5]}
    ylabel: Preference for the better action
    note: w₁, w₃ and w₅ belong to the first, second and third step.
expect:
  - {table: weights, iteration: 1, where: {agent: [Exact gradient, Sampled gradient]}, by: weight, value: {1: 0.025, 3: 0.0125, 5: 0.00625},
     basis: exact, note: alpha gamma^h / 4}
  - {table: weights, iteration: 1, where: {agent: Exact gradient with Adam, weight: [1, 3, 5]}, value: 0.1, within: 0.000001,
     basis: exact, note: Adam's first step is alpha}
