"""Speed, side by side with peers in one run. Each module's `measure` yields what, its figure and its target."""
