"""What the fitted agents fit: one kind of regressor a file."""
