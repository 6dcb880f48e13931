"""Plots of error rates on a corpus."""
