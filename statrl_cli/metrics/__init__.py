"""What can be measured: one definition each."""
