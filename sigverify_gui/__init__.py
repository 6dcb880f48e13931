"""Compare a questioned signature with known ones, and see why."""
