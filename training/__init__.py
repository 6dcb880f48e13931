"""Training the separator. The program never imports this; see docs/reference/separator.md."""
