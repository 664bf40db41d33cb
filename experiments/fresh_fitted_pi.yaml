title: With a direct fit, each policy needs its own trajectories
lecture: Fitted value functions and fitted dynamic programming
topic: Fitted control
order: 2315
source: Harvard CS/Stat 184, fitted dynamic programming (a claim with no published figure)
description: >-
  A road has five states, a toll of 2 between them and a prize of 10 at the end. The first policy always stops. Q is
  fitted directly to returns, and with fresh trajectories each round teaches one more state to drive on, as exact
  policy iteration does. The first policy's trajectories, even reweighted, hold too few long drives.
departures: ["Trajectories take a random action one time in ten, or the fit would see only one action in each state."]
env: {type: mdp, file: data/toll_road.csv, start: {1: 0.2, 2: 0.2, 3: 0.2, 4: 0.2, 5: 0.2}}
agents:
  Fresh in each round: {type: fitted_policy_iteration, fresh: true, trajectories: 10_000}
  "The first policy's, reused": {type: fitted_policy_iteration, behaviour: [0.95, 0.05], trajectories: 60_000}
params: {evaluation: direct, policy: [1, 0]}
runs: 30
iterations: 6
metrics: [policy_value]
figures:
  - {lines: [optimal]}
expect:
  - {where: {agent: Fresh in each round}, statistic: median, by: iteration, value: {1: 2, 2: 3.6, 3: 4.8, 4: 5.6, 5: 6},
     basis: exact, note: exact policy iteration}
  - {where: {agent: Fresh in each round}, above: {agent: "The first policy's, reused"}, basis: chosen}
