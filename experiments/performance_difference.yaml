title: The two sides of the performance difference lemma are equal
lecture: RL algorithms
topic: Planning, and learning a model
order: 1125
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  What a policy loses against the optimum is the discounted sum, along its own trajectories, of its actions' optimal
  advantages, with the sign changed. The two sides are worked out separately, for each policy that gradient ascent passes.
env: chain
agents:
  Exact gradient: {type: exact_gradient, actor: table, alpha: 1}
iterations: 300
points: [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300]
metrics: [optimality_gap, lost_advantage]
figures:
  - {xscale: log, yscale: log, labels: {optimality_gap: "V*(s₀) − V(s₀)", lost_advantage: "−E Σ γᵗ A*(Sₜ, Aₜ)"}}
expect:
  - {by: iteration, value: {1: 4.048340, 10: 1.038482, 100: 0.098890, 300: 0.033139}, within: 0.000001, basis: exact}
