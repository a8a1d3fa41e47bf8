"""Procedural motion and an animator's direction, applied on top of the model's output.

Anything that is random or depends on nearby frames is computed once, in `generation`, and stored in `VariantCurves`. A
`Performance` then directs each frame independently, so a range of frames costs only those frames.
"""
