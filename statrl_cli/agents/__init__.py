"""The bases on which the algorithms are written. They hold all that the engine needs and the slides leave out."""
