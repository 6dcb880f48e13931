"""Enrolling one writer, and judging a questioned signature against them."""
