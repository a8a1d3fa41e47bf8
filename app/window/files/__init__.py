"""The project's file, and the files that are dropped on the window."""
