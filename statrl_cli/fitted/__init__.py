"""Batch learners over logged or simulated transitions."""
