"""The case: its state, the actions that change it, its log, and the findings that follow from it."""
