# Run it with: statrl sweep NAME.yaml
# The log has a row for each step. `statrl collect` writes such logs too.
# The learned policy goes to policy.csv, and what the log leaves open to coverage.csv.
title: A policy from a log
data: steps.csv
gamma: 0.9
agents:
  Best policy: fitted_q_iteration
  Logging policy: fitted_evaluation
