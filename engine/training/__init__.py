"""Training the speech models, and measuring them.

`train` makes the shipped diffusion models: the `teacher` labels the `corpus`, and two `stages` learn from it through
`augmentation`. `own` trains on a user's folder, and `formant` and `emotion` train those two networks.
They all use the loop in `fit`.
"""
