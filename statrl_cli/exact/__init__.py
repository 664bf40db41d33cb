"""Ground truth on finite problems."""
