"""The public functions, which the command line and the window are thin layers over."""
