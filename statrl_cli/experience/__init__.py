"""Transitions, and the ways to gather and sum them."""
