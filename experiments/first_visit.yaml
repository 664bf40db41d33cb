title: First-visit Monte Carlo is unbiased, and every-visit is not
lecture: RL algorithms
topic: Monte Carlo
order: 1215
source: UCSB CS292F, lecture 5 (a claim with no published figure)
description: >-
  One state pays 1 a step and ends one time in ten, so it is worth 10. After n episodes the first-visit estimate has
  mean 10, and the every-visit one (10 n + 1) / (n + 1). The biased one has the smaller error at first, and the
  larger one later.
env: {type: mdp, file: data/one_state.csv}
agents:
  First-visit: {type: mc_prediction, visits: first}
  Every-visit: {type: mc_prediction, visits: every}
runs: 20_000
episodes: 100
points: [1, 2, 3, 5, 10, 20, 30, 50, 100]
score: last
metrics: [start_value, start_squared_error]
figures:
  - {y: start_value, where: {episode: {from: 1}}, xscale: log, lines: [policy]}
  - {name: error, title: Every-visit Monte Carlo errs less only at first, y: start_squared_error, xscale: log, yscale: log}
expect:
  - {metric: start_value, where: {agent: First-visit}, episode: [1, 3, 10, 100], value: 10, basis: exact}
  - {metric: start_value, where: {agent: Every-visit}, by: episode, value: {1: 11/2, 2: 7, 5: 51/6, 10: 101/11}, basis: exact}
  - {metric: start_squared_error, where: {agent: First-visit}, by: episode, value: {1: 90, 10: 9, 100: 0.9}, basis: exact,
     note: the variance of an episode's length over n}
  - {metric: start_squared_error, where: {agent: Every-visit}, episode: 1, value: 42.75, basis: exact, note: 90 / 4 + 4.5^2}
  - {metric: start_squared_error, where: {agent: Every-visit}, episode: 100, above: {agent: First-visit}, basis: chosen}
