"""The window's state, as one object that emits events and does not import Qt.

`project` is the user's work, and changes only by undoable edits. Values that are slow to compute from it (`sound`,
`puppet`) are set later by controllers. The other fields are view state, such as the playhead.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from psygnal import Signal, SignalGroupDescriptor

from ...assets import ASSETS
from ...engine.direction import Direction, Layer
from ...engine.face.pose_cache import PoseCache
from ...engine.live import RATE as LIVE_RATE
from ...engine.live.frame import Frame
from ...engine.models.description import DEFAULT_MODEL
from ...engine.project import Audio, Line, Media, Project, Speaker, Variant
from ...engine.project.media import State
from ...engine.timing.rates import frame_count
from ...engine.timing.timecode import Timebase
from .history import Step, UndoHistory

if TYPE_CHECKING:
    from ...engine.face.poses import Poses
    from ...engine.face.puppet import Puppet
    from ...engine.layers.variant_curves import VariantCurves
    from ...engine.live.plan import Moment
    from ...engine.scene import Problem, Scene
    from .lines.sound import Sound
    from .timeline.playback import Source

MOST_COMPARED = 8
CUTS, TWO_SHOT, SPEAKER = "cuts", "two-shot", "speaker"
SHOWN = (
    "line_id", "speaker", "other_lines", "timebase", "selection", "compared", "sound", "line", "playhead", "project",
)  # fmt: skip
"""The fields that change together, in the order of their events."""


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
    events: ClassVar[Any] = SignalGroupDescriptor(
        equality_operators=dict.fromkeys(("project", "saved", "line", "sound", "speaker"), operator.is_)  # For speed.
    )
    stepped = Signal()
    """What can be undone or redone has changed."""
    committing = Signal()
    """The project is about to be saved, or another line chosen, so unfinished typing must be applied."""
    replaced = Signal()
    """Another project is about to take this one's place, so work that was begun for this one must stop."""
    opening = Signal(Project)
    """Follows `replaced`, with the project that is about to be shown."""

    project: Project = field(default_factory=Project)
    saved: Project | None = None
    """The project as it is in its file, or the initial value of an untitled project."""
    path: Path | None = None

    line_id: str | None = None
    line: Line | None = None
    """The line that is open. With a cast and no line, the whole scene is shown."""
    speaker: Speaker | None = None
    """The speaker of that line, or the one who is selected in the scene."""
    other_lines: frozenset[str] = frozenset()
    """The ids of the lines that are selected besides the current one."""
    timebase: Timebase = field(default_factory=Project().timebase)
    sounds: dict[Audio, Sound] = field(default_factory=dict)
    sound: Sound | None = None
    states: dict[Media, State] = field(default_factory=dict)
    """Whether each of the project's files was intact, changed or missing at the last check."""
    puppet: Puppet | None = None
    puppets: dict[str, Puppet] = field(default_factory=dict)
    """The puppet that is shown for each speaker's id."""
    voices: Source | None = None
    """The scene's mixed sound."""
    problems: tuple[Problem, ...] = ()
    view: str = CUTS
    reacting: bool = False
    """Whether the sliders edit the speaker's reactions in the scene, and not their default direction."""

    playhead: float = 0.0
    selection: tuple[float, float] | None = None
    """Start and end, in seconds of the line like the playhead."""
    playing: bool = False
    picture_delay: float = 0.0
    """The seconds from asking for the last picture to showing it."""
    compared: tuple[Variant, ...] = ()
    curve: tuple[str, Layer] | None = None
    """The name and layer of the curve that was edited last."""
    preview: Preview | None = None
    body_clip: str | None = None
    """The animation in the character's file that the viewport plays under the face."""
    live: Direction | None = None
    """In live mode, the direction that the sliders edit in place of the line's. It has no keys."""
    moment: Moment | None = None
    """In live mode, the latest generated motion."""
    model: str | Path = DEFAULT_MODEL
    device: str = "auto"
    devices: Devices = Devices()

    def __post_init__(self) -> None:
        self.history = UndoHistory()
        self.saved = self.project
        self._scene: Scene | None = None
        self._poses: dict[tuple[Puppet, VariantCurves], PoseCache] = {}
        """For the current line as it is now, and the variants that are shown."""
        self.events.sounds.connect(self._follow_sounds)

    @property
    def modified(self) -> bool:
        return self.project is not self.saved

    @property
    def in_scene(self) -> bool:
        return self.line is None and bool(self.project.speakers)

    @property
    def speaker_id(self) -> str | None:
        return self.speaker.id if self.speaker else None

    @property
    def scene(self) -> Scene:
        from ...engine.scene import Scene  # Slow to import, and the window must appear first.

        if not self._scene or self._scene.project is not self.project:
            self._scene = Scene(self.project)
        return self._scene

    @property
    def shown_view(self) -> str:
        """The view, as `Scene.shots` takes it."""
        return self.speaker.id if self.view == SPEAKER and self.speaker else self.view

    @property
    def owner(self) -> Speaker | Project:
        """Whoever has the current character and mapping."""
        return self.speaker or self.project

    @property
    def direction(self) -> Direction:
        if self.in_scene and self.speaker and not self.live:
            return self.speaker.reactions if self.reacting else self.speaker.direction
        return self.live or (self.line.direction if self.line else Direction())

    @property
    def defaults(self) -> Direction:
        """The sliders that the open line takes from its speaker."""
        return self.speaker.direction if self.line and self.speaker and not self.live else Direction()

    @property
    def variant(self) -> Variant | None:
        return self.line.variant if self.line else None

    @property
    def rate(self) -> Fraction:
        return self.project.rate

    @property
    def duration(self) -> Fraction:
        return self.line.duration if self.line else self.scene.duration if self.in_scene else Fraction(0)

    @property
    def last_frame(self) -> int:
        return max(frame_count(self.duration, self.rate) - 1, 0)

    @property
    def frame(self) -> int:
        """The frame nearest to the playhead."""
        return min(round(self.playhead * self.rate), self.last_frame)

    @property
    def half_frame(self) -> float:
        """Half a frame, in seconds. A key this near to a frame belongs to it."""
        return float(0.5 / self.rate)

    @property
    def now(self) -> float:
        """The time of the current frame, in seconds of the recording or of the scene. New keys go here."""
        time = float(self.frame / self.rate)
        return self.line.to_recording(time) if self.line else time

    @property
    def selected(self) -> tuple[float, float] | None:
        """The selection, in seconds of the recording or of the scene."""
        if not (self.line and self.selection):
            return self.selection
        return self.line.to_recording(self.selection[0]), self.line.to_recording(self.selection[1])

    @property
    def folder(self) -> Path | None:
        """The folder of the project, or else of the line's audio. None for Lipwright's own assets."""
        line = self.line or next(iter(self.project.lines), None)
        path = self.path or (line.audio.path if line else ASSETS)
        return None if path.is_relative_to(ASSETS) else path.parent

    def scene_time(self, time: float) -> float | None:
        """Convert the playhead's seconds to the scene's. Return None if what is shown is not in a scene."""
        if not (line := self.line):
            return time if self.in_scene else None
        if line.start is None or not self.speaker:
            return None
        return time + float(line.start - line.trim_start - line.soundtrack.origin)

    def state(self, media: Media | None) -> State:
        return self.states.get(media, "intact") if media else "intact"

    def shown(self) -> Frame | None:
        """Return the current frame of the live face, of the line, or of the speaker in the scene."""
        if self.live:
            return self.moment and self.moment.frame(self.live, LIVE_RATE)
        if self.line and self.variant:
            return Frame(self.project.directed(self.line).animation(), self.frame, self.rate)
        if self.in_scene and self.speaker:
            return Frame(self.scene.animation(self.speaker.id), self.frame, self.rate)
        return None

    def pose(self, variant: Variant | None = None) -> Poses | None:
        """Return the pose that the viewport should show now."""
        puppet, preview = self.puppet, self.preview
        if puppet is None:
            return None
        if preview and preview.is_shape:
            rest, chosen = puppet.rest(), [name == preview.name for name in puppet.character.shape_names]
            return replace(rest, weights=np.where(chosen, np.float32(preview.amount), rest.weights))
        if preview:
            return puppet.preview(preview.name, preview.amount)
        if self.line and (variant := variant or self.variant) and not self.live:
            if (key := (puppet, variant.generated)) not in self._poses:
                shown = {(puppet, each.generated) for each in self.compared}
                self._poses = {kept: poses for kept, poses in self._poses.items() if kept in shown}
                self._poses[key] = PoseCache(puppet, self.project.directed(self.line).animation(variant), self.rate)
            return self._poses[key][self.frame]
        return puppet.pose(*frame.arguments) if (frame := self.shown()) else puppet.rest()

    def begin(
        self, project: Project, saved: Project | None, path: Path | None = None, line_id: str | None = None
    ) -> None:
        """Open a project, with an empty undo history."""
        self.replaced.emit()
        self.opening.emit(project)
        self.history = UndoHistory()
        self._show(replace(self.project, lines=(), speakers=()), None)
        self.path, self.saved, self.states = path, saved, {}
        self._show(project, line_id)
        self.stepped.emit()

    def choose_line(self, id: str | None) -> None:
        self.commit()
        self._show(self.project, id)

    def show_scene(self, speaker: str | None = None) -> None:
        """Show the whole scene at the playhead's time, and select a speaker."""
        time = self.scene_time(self.playhead) or 0.0
        self.commit()
        self._show(self.project, None, speaker, time)

    def open_from_scene(self, id: str) -> None:
        """Open a line, and keep the playhead on the same sound."""
        self.commit()
        self._show(self.project, id, scene_time=self.playhead)

    def edit(self, label: str, project: Project, dragging: bool = False, of: Line | Speaker | None = None) -> None:
        """Replace the project as an undo step. `dragging` edits of one label form one step, until `finish_drag`.

        Undo and redo show the line or the speaker that it is an edit `of`, or else what is shown now.
        """
        line_id, speaker_id = of.id if isinstance(of, Line) else self.line_id, self.speaker_id
        if isinstance(of, Speaker) and of.id != speaker_id:
            line_id, speaker_id = None, of.id
        if project == self.project:
            project = self.project
        self.history.record(Step(label, self.project, project, line_id, speaker_id), dragging)
        self._show(project, self.line_id)
        if not dragging:
            self.finish_drag()
            self.stepped.emit()

    def edit_line(self, label: str, line: Line, dragging: bool = False, project: Project | None = None) -> None:
        drag = self.history.drag
        earlier = (drag.before if drag else self.project).line(line.id)
        line = line.with_handles_playing(earlier or line)
        self.edit(label, (project or self.project).with_line(line), dragging, line)

    def edit_speaker(self, label: str, speaker: Speaker, dragging: bool = False) -> None:
        self.edit(label, self.project.with_speaker(speaker), dragging, speaker)

    def edit_lines(self, label: str, change: Callable[[Line], Line]) -> None:
        """Change every selected line, as one undo step."""
        ids = self.other_lines | {self.line_id}
        self.edit(
            label, replace(self.project, lines=tuple(change(it) if it.id in ids else it for it in self.project.lines))
        )

    def direct(self, label: str, direction: Direction, dragging: bool = False, project: Project | None = None) -> None:
        """Replace the current direction. `project` has any changes to other lines that belong to the same step."""
        if self.live:
            self.live = direction.held_at(self.now)
        elif self.line:
            self.edit_line(label, replace(self.line, direction=direction), dragging, project)
        elif self.speaker and self.reacting:
            self.edit_speaker(label, replace(self.speaker, reactions=direction), dragging)
        elif self.speaker:
            self.edit_speaker(label, replace(self.speaker, direction=direction.held_at(self.now)), dragging)

    def adopt(self, variant: Variant) -> None:
        """Choose a compared variant, and add it to the line if it is not there yet."""
        if line := self.line:
            self.edit_line("choose take", line.adopting(variant))

    def finish_drag(self) -> None:
        if self.history.drag:
            self._show(self.history.end_drag() or self.project, self.line_id)
            self.stepped.emit()

    def commit(self) -> None:
        self.committing.emit()
        self.finish_drag()

    def cancel_drag(self) -> None:
        if step := self.history.drag:
            self.history.drag = None
            self._show(step.before, self.line_id)

    def undo(self) -> None:
        self.finish_drag()
        if self.history.done:
            self.history.undone.append(step := self.history.done.pop())
            self._show(step.before, step.line_id, step.speaker_id)
            self.stepped.emit()

    def redo(self) -> None:
        self.finish_drag()
        if self.history.undone:
            self.history.done.append(step := self.history.undone.pop())
            self._show(step.after, step.line_id, step.speaker_id)
            self.stepped.emit()

    def amend(self, change: Callable[[Project], Project]) -> None:
        """Apply a change that is not the user's, such as a first variant, to the project and its whole undo history."""
        changed: dict[int, tuple[Project, Project]] = {}

        def once(project: Project) -> Project:
            if id(project) not in changed:
                changed[id(project)] = project, change(project)
            return changed[id(project)][1]

        self.history.rewrite(once)
        if self.saved and not self.path:
            with self.events.saved.blocked():  # Or the window would look modified for a moment.
                self.saved = once(self.saved)
        self._show(once(self.project), self.line_id)

    def _show(
        self, project: Project, line_id: str | None, speaker_id: str | None = None, scene_time: float | None = None
    ) -> None:
        """Set all the fields that depend on the project and the line. Their events wait until they all agree."""
        in_scene = bool(project.speakers) and not project.line(line_id)
        line = None if in_scene else project.line(line_id) or self._successor(project)
        same = self.in_scene if in_scene else line is not None and line.id == self.line_id
        wanted = line.speaker if line else speaker_id or self.speaker_id
        speaker = project.speaker(wanted) or (project.speakers[0] if in_scene else None)
        if not same:
            self.playing = False
        self._poses = {}
        with ExitStack() as paused:
            for name in reversed(SHOWN):
                paused.enter_context(self.events[name].paused(_take_last))
            self.compared = self._still_compared(line) if line and same else ()
            self.other_lines = self.other_lines & {kept.id for kept in project.lines} if same else frozenset()
            self.selection = (self._still_selected(line) if line else self.selection) if same else None
            self.project, self.line, self.line_id = project, line, line.id if line else None
            self.speaker, self.timebase = speaker, project.timebase(line)
            time = self.playhead if same else 0.0
            if scene_time is not None:
                time = float(max(round((scene_time - (self.scene_time(0) or 0)) * self.rate), 0) / self.rate)
            self.playhead = min(time, float(self.last_frame / self.rate))
            self._follow_sounds()

    def _successor(self, project: Project) -> Line | None:
        """Return the line that takes the list position of the current one, which was removed."""
        place = next((index for index, line in enumerate(self.project.lines) if line is self.line), 0)
        return project.lines[min(place, len(project.lines) - 1)] if project.lines else None

    def _still_selected(self, line: Line) -> tuple[float, float] | None:
        """Return the selection, shifted so that it covers the same audio after a trim."""
        if not (self.selection and self.line):
            return None
        shift = float(line.origin - self.line.origin)
        start, end = max(self.selection[0] + shift, 0.0), min(self.selection[1] + shift, float(line.duration))
        return (start, end) if start < end else None

    def _still_compared(self, line: Line) -> tuple[Variant, ...]:
        """Return the compared variants as the line now has them. Unsaved ones stay, unless its audio changes."""
        if not (self.compared and self.line and self.line.audio.duration == line.audio.duration):
            return ()
        present = {variant.id: variant for variant in line.variants}
        gone = {variant.id for variant in self.line.variants} - present.keys()
        kept = tuple(present.get(variant.id, variant) for variant in self.compared if variant.id not in gone)
        return kept if len(kept) > 1 else ()

    def _follow_sounds(self) -> None:
        self.sound = self.sounds.get(self.line.audio) if self.line else None


def _take_last(queue: list[tuple]) -> tuple:
    """Empty a paused signal's queue, so that a listener that edits the document is not sent its event again."""
    last = queue[-1]
    queue.clear()
    return last
