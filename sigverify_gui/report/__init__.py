"""A case or a validation run as a PDF."""
