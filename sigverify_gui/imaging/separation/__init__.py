"""Lifting the handwriting off the paper and whatever else is on it."""
