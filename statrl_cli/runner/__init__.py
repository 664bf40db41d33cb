"""Chunks of runs: computing, keeping and scheduling them."""
