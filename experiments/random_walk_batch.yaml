title: Batch TD and Monte Carlo on the random walk
description: >-
  With a table, the iterative fit is where batch TD(0) settles, and the direct fit is where batch Monte Carlo
  does. The direct fit has the least error on the logged returns, yet the iterative one predicts better.
lecture: Fitted value functions and fitted dynamic programming
topic: Policy evaluation
order: 2230
source: Sutton & Barto (2018), Figure 6.2
departures:
  - Each batch is solved by least squares, which is the limit of the book's repeated small updates.
  - The error is measured at eight amounts of data, not after every episode.
env: random_walk
agents:
  Iterative (batch TD): {type: fitted_evaluation, method: iterative, tolerance: 1e-5}
  Direct (batch Monte Carlo): {type: fitted_evaluation, method: direct}
params:
  value: {type: table, initial: 0.5}
runs: 400
episodes: 100
points: [2, 5, 10, 15, 25, 50, 75, 100]
score: last
metrics: [rms_error]
figures:
  - {xlabel: Episodes in the batch, ylim: [0, 0.4]}
expect:
  - where: {agent: Iterative (batch TD)}
    metric: rms_error
    by: episode
    value: {25: 0.077, 50: 0.048, 100: 0.036}
    within: 0.012
    basis: published
  - where: {agent: Direct (batch Monte Carlo)}
    metric: rms_error
    by: episode
    value: {25: 0.11, 50: 0.078, 100: 0.054}
    within: 0.012
    basis: published
  - where: {agent: Direct (batch Monte Carlo)}
    metric: rms_error
    above: {agent: Iterative (batch TD)}
    basis: published
