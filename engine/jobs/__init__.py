"""Whole tasks from input files to output files, for the commands, the API and the window."""
