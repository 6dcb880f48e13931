"""The copy check: whether two centre lines coincide more closely than a hand can repeat."""
