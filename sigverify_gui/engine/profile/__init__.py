"""What was learnt from other writers, and its file."""
