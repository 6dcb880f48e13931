"""Combining and judging scores. Nothing here knows about images.

A higher score is more like the known writer, and a score equal to the threshold is accepted. In a table
of (trials, classifiers), NaN is an abstention and minus infinity a rejection at every threshold.
"""
