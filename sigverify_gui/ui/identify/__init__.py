"""Searching a gallery of writers."""
