# Run it with: statrl sweep NAME.yaml
# The file has a row for each outcome. A state has only the actions listed for it.
title: When to repair a machine
env: {type: mdp, file: machine.csv, start: new}
gamma: 0.9
agents:
  Value iteration: value_iteration
  Q-learning: {type: q_learning, alpha: {type: by_visits, offset: 10}, epsilon: 0.3}
runs: 100
steps: 20_000
metrics: [max_q_error, policy_value]
