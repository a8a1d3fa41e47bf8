"""The measures, and the evaluators that take them on held-out data."""
