"""One-line bugs, and a runner that shows whether `statrl check` or the tests catch each."""
