"""Finding whose signature something looks like, among several writers."""
