"""Scoring corpora, fitting a profile or an identifier on them, and testing either on other writers."""
