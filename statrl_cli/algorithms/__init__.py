"""The rules and nothing else, one a file, by the course's topics."""
