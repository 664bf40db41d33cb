title: A network fitted to V, and to Q
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2325
source: Harvard CS/Stat 184, fitted dynamic programming (a claim with no published figure); the chain is Lagoudakis & Parr's
description: >-
  The network sees only the position on a chain of 20 states that pays at both ends. Fitted to V on the optimal
  policy's moves, or by Q-iteration on random ones, it comes close to the optimal values.
departures: ["The data comes in walks of five steps from anywhere, so that the optimal policy too meets every state."]
env: chain
max_steps: 5
agents:
  Fitted V of the optimal policy: {type: fitted_evaluation, policy: optimal}
  Fitted Q-iteration: fitted_q_iteration
params:
  value: {type: mlp, hidden: [32], updates: 200}
  transitions: 10_000
runs: 24
iterations: 60
points: 20
metrics: [rms_error]
record: {values: [3, 10, 60]}
figures:
  - {kind: values, panels: agent, color: iteration, lines: [optimal]}
  - {name: error, title: Each round of fitting shrinks the network's error, y: rms_error, yscale: log}
expect:
  - {table: values, value: exact, within: 0.1, basis: exact, note: the allowance is for what the network and 60 rounds leave}
  - {at_most: 0.2, basis: chosen, note: the values run from 2.9 to 9}
