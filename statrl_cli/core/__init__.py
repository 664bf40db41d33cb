"""What everything shares: errors, the registry, parameters, storage and users' code."""
