"""Figures that show how a score came about."""
