"""What each plot, overlay and sentence shows, as plain data for both the window and the report."""
