title: On random moves, a model and Q-learning learn at the same rate
lecture: RL algorithms
topic: Planning, and learning a model
order: 1140
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  On a small slippery grid, a plug-in model and Q-learning learn at one rate from one random policy, within
  a factor of 2. That plug-in is fitted Q-iteration on a table. A generative model does better, since it samples every
  state and action alike. Among learners that choose their own moves, the TD methods need less data than Monte Carlo.
env:
  type: gridworld
  map: |
    ...G
    .#.H
    ....
  slip: 0.2
  step_reward: 0
  goal_reward: 1
  hazard_reward: -1
  hazard: end
gamma: 0.9
agents:
  "Plug-in, generative model": {type: plug_in, known_rewards: false}
  "Plug-in, random moves":
    type: fitted_q_iteration
    behaviour: uniform
    steps: 100_000
    points: &fewer [100, 300, 1000, 3000, 10_000, 30_000]
  "Q-learning, random moves":
    type: q_learning
    behaviour: uniform
    alpha: &falling {type: by_visits, offset: 3}
    steps: 100_000
    points: *fewer
  Q-learning: {type: q_learning, alpha: *falling}
  Sarsa: {type: sarsa, alpha: *falling}
  Monte Carlo: mc_control
params:
  epsilon: {type: by_visits, offset: 100, power: 0.4}
runs: 50
steps: 3_000_000
points: [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000]
score: last
metrics: [max_q_error]
figures:
  - where: {agent: ["Plug-in, generative model", "Plug-in, random moves", "Q-learning, random moves"], step: {from: 100, to: 100_000}}
    xscale: log
    yscale: log
    xlabel: Samples used
  - name: exploring
    title: Learners that choose their own moves, against a generative model
    where: {agent: &long ["Plug-in, generative model", Q-learning, Sarsa, Monte Carlo]}
    xscale: log
    yscale: log
    xlabel: Samples used
expect:
  - {step: 3000, above: {step: 100_000}, basis: chosen}
  - {where: {agent: *long}, step: 100_000, above: {step: 3_000_000}, basis: chosen}
  - {where: {agent: ["Plug-in, random moves", "Q-learning, random moves"]}, at_most: 0.05, basis: chosen}
  - {where: {agent: "Plug-in, generative model"}, at_most: 0.02, basis: chosen, note: a fiftieth of the error of knowing nothing}
  # These only guard what we measure. Q-learning ends near 0.021, so it does not keep to the plug-in's bound.
  - {where: {agent: Q-learning}, at_most: 0.03, basis: chosen}
  - {where: {agent: Sarsa}, at_most: 0.07, basis: chosen}
  - {where: {agent: Monte Carlo}, at_most: 0.12, basis: chosen}
  - {where: {agent: Monte Carlo}, step: 3_000_000, above: {agent: [Q-learning, Sarsa]}, basis: chosen}
