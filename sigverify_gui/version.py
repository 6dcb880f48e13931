"""The release number, and the number of the arithmetic behind the scores."""

__version__ = "0.3.0"

ENGINE_VERSION = 2
"""Goes up whenever the same image would get another raw score. Profiles and score caches record it."""

RELEASES = {1: "0.2.0", ENGINE_VERSION: __version__}
"""For each engine, the last release that has it, and so repeats its numbers."""
