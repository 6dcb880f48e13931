"""Corpora, protocols and experiments, and the fitting of a profile."""
