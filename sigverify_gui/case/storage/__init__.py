"""The case file: its formats, its seal, and saving as the case changes."""
