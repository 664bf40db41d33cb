"""Dynamic programming on a known or sampled model."""
