"""Tables, statistics, expectations and the manifest."""
