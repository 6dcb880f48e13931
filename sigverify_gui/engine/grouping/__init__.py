"""Sorting signatures into groups by likeness, with no references: the pairs' costs, their tree, and its cut."""
