"""Ways to act: fixed policies, exploration, actors, and the schedules of rates."""
