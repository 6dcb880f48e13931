"""Finding the signatures on a page."""
