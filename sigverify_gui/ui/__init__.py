"""The window. It shows the case and turns gestures into actions; no number is decided here."""
