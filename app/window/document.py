"""All that the window shows, as one evented object that knows no Qt.

The user's choices (`recipe`, `rig`, `rate`) change at once, by undoable commands. What is slow to work out from them
(`takes`, `puppet`) follows when a controller has it ready.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from psygnal import SignalGroupDescriptor

from ...assets import SAMPLE_LINE
from ...engine.timing import frame_count
from .history import History

if TYPE_CHECKING:
    from ...engine.face.character import Character
    from ...engine.face.mapping import Mapping
    from ...engine.face.poses import Poses
    from ...engine.face.puppet import Puppet
    from ...engine.face.take import Take
    from .line import Line


@dataclass(frozen=True)
class Recipe:
    """All that decides a take."""

    line: Line
    style: str
    seed: int = 0


@dataclass(frozen=True)
class Rig:
    """All that decides a puppet."""

    character: Character
    mapping: Mapping


@dataclass(frozen=True)
class Preview:
    """Something to show in place of the take: a channel or a joint's role, or else one of the rig's own shapes."""

    name: str
    amount: float = 1.0
    is_shape: bool = False


@dataclass(frozen=True)
class Devices:
    available: tuple[str, ...] = ()
    in_use: str | None = None


@dataclass(eq=False)
class Document:
    events: ClassVar[Any] = SignalGroupDescriptor()

    recipe: Recipe | None = None
    rig: Rig | None = None
    rate: Fraction = Fraction(30)

    takes: dict[Recipe, Take] = field(default_factory=dict)
    """Every take made so far, oldest first. Undo removes none, so none is ever lost."""
    shown: Recipe | None = None
    """Whose take the face plays: the recipe's, or while that is being made, the one before."""
    puppet: Puppet | None = None
    kept_mappings: dict[Path | Character, Mapping] = field(default_factory=dict)
    """Those that can be had again: from a file, or automatically from a character."""

    playhead: float = 0.0
    playing: bool = False
    preview: Preview | None = None
    device: str = "auto"
    devices: Devices = Devices()

    def __post_init__(self) -> None:
        self.history = History(self)
        self.events.recipe.connect(self._follow_recipe)
        self.events.takes.connect(self._follow_recipe)

    @property
    def line(self) -> Line | None:
        return self.recipe.line if self.recipe else None

    @property
    def take(self) -> Take | None:
        return self.takes.get(self.recipe) if self.recipe else None

    @property
    def duration(self) -> Fraction:
        return self.line.recording.duration if self.line else Fraction(0)

    @property
    def last_frame(self) -> int:
        return max(frame_count(self.duration, self.rate) - 1, 0)

    @property
    def frame(self) -> int:
        """The frame nearest to the playhead."""
        return min(round(self.playhead * self.rate), self.last_frame)

    @property
    def puppet_ready(self) -> bool:
        return self.puppet is not None and self.rig == Rig(self.puppet.character, self.puppet.mapping)

    @property
    def sources(self) -> list[Path]:
        """The recordings and characters that have been opened, which nothing may write over."""
        lines = {recipe.line for recipe in (self.recipe, *self.takes) if recipe}
        characters = [key.source for key in self.kept_mappings if not isinstance(key, Path) and key.source]
        return [line.recording.path for line in lines] + characters

    @property
    def mapping_files(self) -> list[Path]:
        return [key for key in self.kept_mappings if isinstance(key, Path)]

    @property
    def folder(self) -> Path | None:
        """The line's folder, unless that is Lipwright's own."""
        path = self.line.recording.path if self.line else SAMPLE_LINE
        return None if path == SAMPLE_LINE else path.parent

    @property
    def mapping_unsaved(self) -> bool:
        return self.rig is not None and self.rig.mapping not in self.kept_mappings.values()

    def pose(self) -> Poses | None:
        """The one frame that the face should show now."""
        puppet, preview = self.puppet, self.preview
        if puppet is None:
            return None
        if preview and preview.is_shape:
            rest, chosen = puppet.rest(), [name == preview.name for name in puppet.character.shape_names]
            return replace(rest, weights=np.where(chosen, np.float32(preview.amount), rest.weights))
        if preview:
            return puppet.preview(preview.name, preview.amount)
        if self.shown:
            return puppet.pose(self.takes[self.shown], range(self.frame, self.frame + 1), self.rate)
        return puppet.rest()

    def revise(self, label: str, **changes: Any) -> None:
        if self.recipe:
            self.history.do(label, "recipe", replace(self.recipe, **changes))

    def resample(self) -> None:
        """Move on to a seed that this line has not had."""
        if self.recipe:
            used = [recipe.seed for recipe in (self.recipe, *self.takes) if recipe.line is self.line]
            self.revise("resample", seed=max(used) + 1)

    def remap(self, label: str, mapping: Mapping) -> None:
        if self.rig:
            self.history.do(label, "rig", replace(self.rig, mapping=mapping))

    def add_take(self, recipe: Recipe, take: Take) -> None:
        if recipe not in self.takes:
            self.takes = self.takes | {recipe: take}

    def keep_mapping(self, source: Path | Character, mapping: Mapping) -> None:
        self.kept_mappings = self.kept_mappings | {source: mapping}

    def _follow_recipe(self) -> None:
        if self.recipe in self.takes:
            self.shown = self.recipe
        elif self.shown and self.shown.line is not self.line:
            self.shown = None
