"""Learning from one step and the next estimate."""
