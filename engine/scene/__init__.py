"""A project's cast in conversation: each speaker's whole performance, the mixed sound and the shots."""

from .performance import SpeakerPerformance
from .scene import Problem, Scene
from .shots import CUTS, TWO_SHOT, Shot, shot_at

__all__ = ["CUTS", "TWO_SHOT", "Problem", "Scene", "Shot", "SpeakerPerformance", "shot_at"]
