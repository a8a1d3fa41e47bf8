"""The docked panels. They take plain values in, and send signals out."""
