"""Dynamic programming by regression."""
