"""From YAML to a validated experiment, and from that to configurations."""
