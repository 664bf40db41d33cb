# Run it with: statrl sweep NAME.yaml
# The log has a row for each step. `statrl collect` writes such logs too.
title: A policy from a log
data: steps.csv
gamma: 0.9
agents:
  Best policy: fitted_q_iteration
  Random policy: {type: fitted_evaluation, policy: uniform}
