"""A scene as the camera sees it. The speakers of a two-shot each get half of the picture."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..face.pose_cache import PoseCache
from ..renderer.video import StagedFace, draw_frames
from .scene import Scene
from .shots import Shot, shot_at

if TYPE_CHECKING:
    from ..face.puppet import Puppet
    from ..formats.common.clip import Clip


class Film:
    """One view of a scene: "cuts", "two-shot" or a speaker's id. `puppet_of` is given a speaker's id."""

    def __init__(self, scene: Scene, view: str, puppet_of: Callable[[str], Puppet | None]) -> None:
        self._scene, self._view, self._puppet_of = scene, view, cache(puppet_of)
        self._poses: dict[tuple[str, Fraction], PoseCache] = {}

    def faces(self, frame: int, rate: Fraction) -> list[StagedFace]:
        """Pose whoever is on camera at a frame and has a puppet, from left to right."""
        scene, project, faces = self._scene, self._scene.project, []
        for id in shot_at(self._shots, float(frame / rate)).speakers:
            if (puppet := self._puppet_of(id)) and (speaker := project.speaker(id)):
                poses = self._poses.setdefault((id, rate), PoseCache(puppet, scene.animation(id), rate))
                faces.append(StagedFace(puppet, poses[frame], speaker.angles_to(project.camera)))
        return faces

    def pictures(self, clip: Clip) -> Generator[np.ndarray, None, None]:
        """Yield an export's frames as (H, W, 4) RGBA bytes."""

        def frames() -> Iterator[list[StagedFace]]:
            for done, frame in enumerate(clip.frames):
                clip.report(done / len(clip.frames))
                yield self.faces(frame, clip.rate)

        return draw_frames(frames(), *clip.options.size)

    @cached_property
    def _shots(self) -> list[Shot]:
        return self._scene.shots(self._view)
