"""Learning from whole returns."""
