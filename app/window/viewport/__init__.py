"""The face in the viewport."""
