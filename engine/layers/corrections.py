"""Viseme corrections: poses that the animator puts in place of the model's."""

from functools import cache

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import MOUTH, VISEMES, sides
from ..face.reference import lip_gap
from .frames import Frames
from .variant_curves import CURVES, ROW, rows_of

FADE = 0.07
"""The seconds before and after a correction over which it fades in and out."""

POSES = {
    "sil": {},
    "PP": {"jawOpen": 0.06, "mouthClose": 0.04, "mouthRollLower": 0.15, "mouthRollUpper": 0.15},
    "FF": {"jawOpen": 0.09, "lipOnTeeth": 1},
    "TH": {"jawOpen": 0.17, "tongueOnTeeth": 1},
    "DD": {"jawOpen": 0.13, "mouthStretch": 0.1, "mouthUpperUp": 0.1},
    "kk": {"jawOpen": 0.19, "mouthStretch": 0.1},
    "CH": {"jawOpen": 0.04, "mouthFunnel": 0.25, "mouthPucker": 0.3, "mouthUpperUp": 0.2},
    "SS": {"jawOpen": 0.06, "mouthStretch": 0.25, "mouthUpperUp": 0.25},
    "nn": {"jawOpen": 0.14, "mouthUpperUp": 0.05},
    "RR": {"jawOpen": 0.08, "mouthFunnel": 0.15, "mouthPucker": 0.4},
    "aa": {"jawOpen": 0.38, "mouthUpperUp": 0.1},
    "E": {"jawOpen": 0.24, "mouthStretch": 0.25, "mouthSmile": 0.1, "mouthUpperUp": 0.2},
    "ih": {"jawOpen": 0.14, "mouthStretch": 0.3, "mouthSmile": 0.15, "mouthUpperUp": 0.25},
    "oh": {"jawOpen": 0.22, "mouthFunnel": 0.2, "mouthPucker": 0.55},
    "ou": {"jawOpen": 0.09, "mouthFunnel": 0.15, "mouthPucker": 0.85},
}

CORRECTED = rows_of((*MOUTH, *VISEMES, "lipOnTeeth", "tongueOnTeeth", "speaking"))


def correct(frames: Frames) -> None:
    """Apply the corrections to the frames, and to the gap that lip contact restores."""
    for correction, span in frames.during(frames.direction.corrections, FADE):
        times, pose = frames.times[span], _pose(correction.kind)
        hold = smoothstep(1 - np.maximum(correction.start - times, times - correction.end) / FADE)
        frames.rows[CORRECTED, span] += hold * (pose[CORRECTED, None] - frames.rows[CORRECTED, span])
        frames.spoken[span] += hold * (lip_gap(pose[None]) - frames.spoken[span])


@cache
def _pose(viseme: str) -> np.ndarray:
    pose = np.zeros(len(CURVES), np.float32)
    for name, weight in {**POSES[viseme], viseme: 1, "speaking": 1}.items():
        pose[rows_of((name,) if name in ROW else sides(name))] = weight
    return pose
