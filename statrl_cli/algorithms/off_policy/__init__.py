"""One policy's value from another's experience."""
