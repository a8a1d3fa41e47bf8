"""Training the speech models, and measuring them.

`train` runs the recipes of the shipped weights: `lessons` on the `corpus`, through `augmentation`. `own` trains on a
user's folder, and `formant` and `emotion` train those two networks. The loop is in `fit`.
"""
