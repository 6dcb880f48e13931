"""Finding the perspective of a photographed page, and undoing it."""
