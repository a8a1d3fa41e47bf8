"""All that the lanes of a scene show, as one value. Times are seconds of the scene."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...engine.project import Audio, Line, Media, Project, Speaker, Target
from .state import TimelineState

if TYPE_CHECKING:
    from ...engine.scene import Scene

SPARE_SECONDS = 30
"""How far past the scene's end the view can go, so that a clip can be dragged there."""


@dataclass(frozen=True)
class ReactionLine(Line):
    """A speaker's reactions and targets as a line of the scene's length, so that a line's lanes can edit them."""

    targets: tuple[Target, ...] = ()


def reaction_line(scene: Scene, speaker: Speaker) -> ReactionLine:
    silence = Audio(file=Media(path=Path(), size=0, digest=""), channel=None, duration=scene.duration + SPARE_SECONDS)
    return ReactionLine("", silence, speaker.reactions, trim_end=scene.duration, id="", targets=speaker.targets)


@dataclass(frozen=True, eq=False, kw_only=True)
class SceneState(TimelineState):
    scene: Scene
    speaker: Speaker
    """The speaker whose reactions are shown."""
    problems: Mapping[str, str]
    """A sentence for the id of each line that has a problem."""

    @property
    def project(self) -> Project:
        return self.scene.project
