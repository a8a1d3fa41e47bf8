"""The measures, and the benches that take them on held-out data."""
