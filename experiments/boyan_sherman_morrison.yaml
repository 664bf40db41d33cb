title: Sherman-Morrison updates give the same estimates as solving afresh
lecture: RL algorithms
topic: Function approximation
order: 1490
source: UCSB CS292F, lecture 5 (a claim with no published figure); the chain is Boyan's
description: >-
  Both forms of LSTD see the same episodes, and their curves coincide. The ridge ε, from which the inverse starts,
  pulls the weights towards 0 until the data outweigh it.
env: boyan_chain
agents:
  Solved afresh: {type: lstd, solve: batch}
  Sherman-Morrison: {type: lstd, solve: incremental}
sweep:
  ridge: [0.1, 10]
runs: 600
episodes: 1000
points: [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000]
score: last
metrics: [rms_error]
figures:
  - {color: agent, panels: ridge, xscale: log, yscale: log, labels: {ridge: ε}}
expect:
  - {where: {ridge: 0.1}, by: episode, value: {1: 2.339, 10: 0.545}, within: 0.02, basis: simulated, program: independent/boyan_lstd.py}
  - {where: {ridge: 0.1}, by: episode, value: {100: 0.1614, 1000: 0.0513}, within: 0.002, basis: simulated,
     program: independent/boyan_lstd.py}
  - {where: {ridge: 10}, by: episode, value: {1: 13.557, 10: 9.297, 100: 1.912, 1000: 0.213}, within: 0.004, basis: simulated,
     program: independent/boyan_lstd.py}
