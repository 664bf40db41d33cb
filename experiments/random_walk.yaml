title: TD(0) and constant-alpha Monte Carlo on the random walk
lecture: RL algorithms
topic: Temporal differences
order: 1310
source: Sutton & Barto (2018), Example 6.2
description: On this problem TD learns faster than Monte Carlo at every step size shown.
departures:
  - The book's Monte Carlo curves count every visit, so these do too. First-visit updates do better here.
  - The value estimates are the mean of many runs, where the book shows one.
env: random_walk
agents:
  TD: {type: td_prediction, sweep: {alpha: [0.05, 0.1, 0.15]}}
  MC: {type: mc_prediction, visits: every, sweep: {alpha: [0.01, 0.02, 0.03, 0.04]}}
params:
  value: {type: table, initial: 0.5}
runs: 5000
episodes: 100
metrics: [rms_error]
record: {values: [0, 1, 10]}
figures:
  - {x: episode, color: agent, style: alpha, ylim: [0, 0.25]}
  - {kind: values, title: "TD(0) estimates, α = 0.1", where: {agent: TD, alpha: 0.1}, color: episode, lines: [policy]}
expect:
  - {episode: 0, value: 0.235702, within: 1e-6, basis: exact}
  - {where: {alpha: 0.05}, by: episode, value: {25: 0.114, 50: 0.051, 100: 0.034}, within: 0.015, basis: published}
  - {where: {alpha: 0.1}, by: episode, value: {25: 0.06, 50: 0.048, 100: 0.055}, within: 0.015, basis: published}
  - {where: {alpha: 0.15}, by: episode, value: {25: 0.058, 50: 0.064, 100: 0.071}, within: 0.015, basis: published}
  - {where: {alpha: 0.01}, by: episode, value: {25: 0.183, 50: 0.144, 100: 0.096}, within: 0.015, basis: published}
  - {where: {alpha: 0.02}, by: episode, value: {25: 0.154, 50: 0.108, 100: 0.076}, within: 0.015, basis: published}
  - {where: {alpha: 0.03}, by: episode, value: {25: 0.138, 50: 0.099, 100: 0.083}, within: 0.015, basis: published}
  - {where: {alpha: 0.04}, by: episode, value: {25: 0.131, 50: 0.105, 100: 0.094}, within: 0.015, basis: published}
