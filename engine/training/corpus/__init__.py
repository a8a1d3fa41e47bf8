"""The training set of the shipped weights: its sources and splits, their labels, and the files that hold it."""
