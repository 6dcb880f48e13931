"""From a file to ink: read the pixels, tell ink from paper, and trace the path of the pen."""
