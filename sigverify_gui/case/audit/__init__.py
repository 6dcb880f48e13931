"""The log of what was done and shown, and the checks that a case agrees with it."""
