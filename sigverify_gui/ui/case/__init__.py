"""The views of a case."""
