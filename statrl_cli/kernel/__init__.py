"""The compiled engine: parts, random streams, memory and the one interaction loop."""
