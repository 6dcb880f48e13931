"""The window, its menus and the workspace that every view reads."""
