"""Exact frame rates and timecode."""
