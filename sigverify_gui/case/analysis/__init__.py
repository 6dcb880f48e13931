"""The long work on a case. It reads a snapshot and returns frozen results."""
