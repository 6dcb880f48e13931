"""Pictures of signatures and pages, alone and side by side."""
