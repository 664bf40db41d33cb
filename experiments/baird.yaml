title: Baird's counterexample
lecture: RL algorithms
topic: Function approximation
order: 1470
source: Sutton & Barto (2018), Figure 11.2
description: Off-policy bootstrapping with linear features sends the weights to infinity, even with no sampling noise at all.
departures: ["The figure has one TD run, as the book does. The mean of many is tested, and drawn apart."]
env: baird
agents:
  "Semi-gradient TD, one run": {type: td_prediction, runs: 1, points: 200}
  Semi-gradient TD: td_prediction
  Semi-gradient DP: expected_td
params:
  alpha: 0.01
  policy: {type: fixed, probabilities: {solid: 1}}
  behaviour: {type: fixed, probabilities: {solid: 1/7}}
  value: {type: linear, initial: [1, 1, 1, 1, 1, 1, 10, 1]}
runs: 500
steps: 1000
points: 50
score: last
metrics: [rms_error]
record: {weights: all}
figures:
  - {kind: weights, where: {agent: ["Semi-gradient TD, one run", Semi-gradient DP]}, panels: agent, xlabel: Steps or sweeps}
  - {kind: weights, name: mean, title: "Averaged over runs, TD diverges as DP does", where: {agent: Semi-gradient TD}}
expect:
  - {table: weights, where: {agent: Semi-gradient DP}, by: weight, value: {1: 114.4337, 6: 114.4337, 7: 6.8500, 8: 335.0012}, within: 0.00005, basis: exact}
  - {table: weights, where: {agent: Semi-gradient TD, weight: 8}, value: 320, within: 30, basis: published, note: the book's is one run}
