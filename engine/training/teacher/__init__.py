"""The teacher: frozen encoders, and what is fitted on them to label all the training speech."""
