"""Measuring error rates on a corpus."""
