"""A case as a PDF."""
