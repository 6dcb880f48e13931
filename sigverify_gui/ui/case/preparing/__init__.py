"""Boxing, straightening and cleaning a signature."""
