"""Tables, linear functions and networks behind one interface, and their features."""
