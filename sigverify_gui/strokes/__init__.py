"""The stroke matcher, which rebuilds each point of a questioned signature from its matches in the references."""
