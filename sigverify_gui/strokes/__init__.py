"""Two comparisons of centre lines.

The stroke matcher (`matcher`) rebuilds each point of a questioned signature from its matches in the references, through
`trace`, `histograms`, `describe`, `matching` and `blend`. The copy check (`copies`) asks whether two lines coincide,
through `imprint`, `chords`, `shortlist`, `poses` and `registration`.
"""
