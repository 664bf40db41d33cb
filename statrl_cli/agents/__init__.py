"""Learners, one rule a file, and the policies they act with."""
