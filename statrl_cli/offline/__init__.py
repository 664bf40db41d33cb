"""Learning from a fixed set of transitions: logs, coverage, regressors, the bootstrap and its notes."""
