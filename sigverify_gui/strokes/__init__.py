"""The stroke matcher: each point of a questioned signature, rebuilt from its matches in the references."""
