title: The plug-in estimator's error falls as 1 / sqrt(N)
lecture: RL algorithms
topic: Planning, and learning a model
order: 1130
source: Agarwal, Jiang, Kakade & Sun, Reinforcement Learning, Theory and Algorithms, chapter 2
description: >-
  A generative model gives N next states for every state and action of a 20-state chain, and the planner takes
  their frequencies for the truth. The textbook's bound, 346 / sqrt(N) here, has the right slope but is 100 times too high.
env: chain
agents: {Plug-in: plug_in}
sweep:
  samples: [10, 30, 100, 300, 1000, 3000, 10000]
runs: 500
metrics: [max_q_error]
figures:
  - x: samples
    xscale: log
    yscale: log
    xlabel: Samples N for each state and action
    lines: [{slope: -0.5, through: [100, 0.33], label: 3.3 / √N}]
expect:
  - {by: samples, value: {10: 1.067, 100: 0.341}, within: 0.01, basis: simulated, program: independent/chain_walk.py}
  - {by: samples, value: {1000: 0.1069, 10000: 0.0342}, within: 0.001, basis: simulated, program: independent/chain_walk.py}
