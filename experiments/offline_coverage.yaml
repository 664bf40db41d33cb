title: What a log covers decides what can be learned
description: >-
  The cliff is logged around its safe top route, worth -17. Keeping to logged actions, fitted Q-iteration starts
  from that route, and finds the best one, worth -13, as the log widens. The plain algorithm takes
  every action that was never logged to be worth 0, prefers it, and fails on thin logs.
lecture: Fitted value functions and fitted dynamic programming
topic: Offline data
order: 2410
source: Harvard CS/Stat 184, offline fitted Q-iteration; the problem is Sutton & Barto's Example 6.6
departures:
  - The lecture has no figure, so the targets are the routes' exact values.
  - Episodes are cut at 200 steps, so that a policy that never arrives has a value.
env: cliff_walking
max_steps: 200
agents:
  Logged actions only: {type: fitted_q_iteration, unseen_actions: avoid}
  Any action: {type: fitted_q_iteration, unseen_actions: allow}
params:
  behaviour: {type: epsilon_greedy, around: top_route}
  trajectories: 300
sweep:
  behaviour.epsilon: [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
runs: 40
metrics: [policy_value, unseen_pairs]
figures:
  - x: behaviour.epsilon
    y: policy_value
    xlabel: Chance of a random action in the log
    where: {agent: Logged actions only}
    ylim: [-18, -12]
    lines: [optimal, {value: -17, label: top route}]
  - name: failures
    title: Trusting actions that were never logged fails on a thin log
    x: behaviour.epsilon
    y: policy_value
    xlabel: Chance of a random action in the log
    yscale: symlog
    ylim: [-10_000, -7]
    lines: [optimal]
expect:
  - {where: {agent: Logged actions only, behaviour.epsilon: 0}, metric: policy_value, value: -17, basis: exact}
  - {where: {agent: Logged actions only}, metric: policy_value, at_least: -17, basis: exact}
  - {where: {behaviour.epsilon: 0.8}, metric: policy_value, value: -13, basis: exact}
  - {where: {agent: Any action, behaviour.epsilon: [0, 0.1, 0.2]}, metric: policy_value, at_most: -200,
     basis: exact, note: the most that a policy earns if it never arrives}
  - {table: runs, where: {agent: Any action, behaviour.epsilon: [0.02, 0.05]}, metric: policy_value, at_most: -200, basis: exact}
  - {where: {behaviour.epsilon: 0}, metric: unseen_pairs, value: 51, basis: exact,
     note: three of the four actions in each of the route's 17 states}
