"""Training the speech models, and measuring them.

`train` makes the shipped diffusion models: the `teacher` labels the `corpus`, and two `stages` learn from it through
`augmentation`. `user_data` trains on a user's folder, and `formant`, `emotion` and `video` train those networks.
They all use the loop in `fit`.
"""
