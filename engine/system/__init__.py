"""The operating system: files, paths, locks, logging and child processes."""
