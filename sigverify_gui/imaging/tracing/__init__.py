"""From the darkness of a signature to the path of the pen."""
