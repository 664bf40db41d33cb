title: Monte Carlo values of sticking on 20 or 21
lecture: RL algorithms
topic: Monte Carlo
order: 1210
source: Sutton & Barto (2018), Figure 5.1
description: First-visit averages. States with a usable ace are rarer, so their surface stays rough for longer.
departures: [A natural counts as an ordinary 21.]
env: blackjack
agents:
  One run: {type: mc_prediction, runs: 1}
  Mean of 40 runs: mc_prediction
params: {policy: stick_on_20}
runs: 40
episodes: 500_000
points: 10
metrics: [return]
record: {values: [10_000]}
figures:
  - &surfaces
    kind: heatmap
    title: Monte Carlo values of sticking on 20 or 21, with a usable ace
    where: {agent: One run, usable_ace: 1}
    x: dealer_card
    y: player_sum
    panels: episode
    surface: true
    xticks: {1: A}
  - <<: *surfaces
    name: no_ace
    title: Monte Carlo values of sticking on 20 or 21, with no usable ace
    where: {agent: One run, usable_ace: 0}
expect:
  - {where: {agent: Mean of 40 runs}, value: -0.353554, basis: exact}
  - table: values
    where: {agent: Mean of 40 runs}
    by: state
    value: {"20,10,hard": 0.434958, "21,10,hard": 0.888576, "20,1,hard": 0.146095, "21,1,hard": 0.638442,
            "20,6,hard": 0.703959, "19,10,hard": -0.744344, "12,2,hard": -0.544867, "12,1,usable": -0.404361}
    basis: exact
