"""Qt widgets: values in, signals out."""
