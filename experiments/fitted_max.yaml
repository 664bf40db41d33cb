title: A max over all actions trusts values that no data supports
lecture: Fitted value functions and fitted dynamic programming
topic: Offline data
order: 2405
source: Harvard CS/Stat 184, offline fitted Q-iteration; the problem is Sutton & Barto's Example 6.6
description: >-
  The data is one walk along the cliff's top route, 17 steps at -1 each. The lecture's max runs over all actions, so it
  picks one that was never tried and still has its first value, 0. Over logged actions, which is our default, each
  round carries the cost one step further back.
departures: ["The lecture has no figure, so the targets are worked by hand."]
env: cliff_walking
agents:
  Max over logged actions: {type: fitted_q_iteration, unseen_actions: avoid}
  Max over all actions: {type: fitted_q_iteration, unseen_actions: allow}
params: {behaviour: top_route, trajectories: 1}
runs: 10
iterations: 25
metrics: [start_value]
figures:
  - {ylim: [-20, 2], lines: [optimal, {value: -17, label: "The logged route: −17"}]}
expect:
  - {where: {agent: Max over logged actions}, by: iteration, value: {1: -1, 10: -10, 17: -17, 25: -17}, basis: exact}
  - {where: {agent: Max over all actions}, iteration: [1, 25], value: 0, basis: exact}
