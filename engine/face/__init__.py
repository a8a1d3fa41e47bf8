"""The data that every other part shares: channels, takes, characters and poses.

In array shapes, T counts frames, C channels, V vertices, S blend shapes and J joints. An array of a character's
vertices holds those of all its meshes, concatenated.
"""
