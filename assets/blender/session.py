"""Sending lines to Lipwright, and putting its answers in the scene. A timer polls, so Blender is not blocked."""

import json
import subprocess
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import bpy
from bpy.types import Object

from . import strips
from .child import Child, UserError, launch, program
from .rig import Snapshot, by_uid, members_of, shape_keys_of
from .sounds import (
    absolute_path,
    earlier_lines,
    file_name,
    file_of,
    file_start,
    place_voice,
    scene_fps,
    sound_of,
    stored_path,
)
from .strips import Span, lines_of

EDITABLE_MODES = ("OBJECT", "POSE")
BUSY_INTERVAL, WATCH_INTERVAL = 0.05, 0.5
"""The seconds between the timer's calls."""


@dataclass(frozen=True)
class RequestedLine:
    request: dict[str, Any]
    sound: str
    """The name of its sound strip. A speaker has none."""
    file: str
    origin: float
    """The scene's frame at which its sound file begins."""
    replaces: list[int]
    """The `session_uid` of its earlier actions."""
    spans: dict[int, list[Span]] = field(default_factory=dict)
    """For a reload, the strips to make again, by the `session_uid` of their object or shape keys."""


@dataclass
class PendingJob:
    scene: int
    character: int
    """With `scene`, a `session_uid`."""
    snapshot: Snapshot
    lines: list[RequestedLine]
    replies: SimpleQueue[dict[str, Any]]
    task: str = "Starting Lipwright"
    done: float = 0.0


class Session:
    def __init__(self) -> None:
        self.child = Child()
        self.job: PendingJob | None = None
        self.error = ""
        self.notes: list[str] = []
        self.watched: dict[tuple[int, Path], int] = {}
        """By a character's `session_uid` and a project that was opened in Lipwright, that file's modification time."""
        self.requests: dict[Path, dict[str, Any]] = {}
        """By a project that began as a copy of an earlier one, the request that wrote it."""

    def animate(self, character: Object, sounds: list[bpy.types.SoundStrip]) -> None:
        """Start to animate sound strips, each in a new project that begins as a copy of any earlier one."""
        settings, lines, sounds = bpy.context.scene.lipwright, [], list(sounds)
        options = settings.options() | _export_options(",".join(settings.parts), settings.key_type)
        for sound in sounds:
            project, origin = _new_project(sound.name), file_start(sound)
            start, end = (
                max(frame - origin, 0) / scene_fps() for frame in (sound.frame_final_start, sound.frame_final_end)
            )
            trimmed = {"name": sound.name, "path": str(file_of(sound, project)), "start": start, "end": end}
            request = {"project": str(project), "sound": trimmed, "options": options}
            earlier = earlier_lines(character, sound)
            if earlier:
                source = earlier[0].lipwright
                request |= {"earlier": str(_project_of(earlier[0])), "id": source.line}
                request["earlier_options"] = json.loads(source.options)
            # The other half of a strip that was cut would be left with no line.
            others = (sound_of(action) for action in earlier)
            sounds += [other for other in others if other and other not in sounds]
            replaces = [action.session_uid for action in earlier]
            lines.append(RequestedLine(request, sound.name, file_name(sound), origin, replaces))
            if sound.retiming_keys:
                self.notes.append(f"{sound.name} is retimed, and the face follows it at its original speed.")
        self._start(character, lines)

    def load(self, character: Object) -> None:
        """Start to read a speaker of a Lipwright scene, in place of any that the character has from it."""
        scene, settings = bpy.context.scene, bpy.context.scene.lipwright
        project = absolute_path(settings.project)
        options = _export_options(",".join(settings.parts), settings.key_type)
        request = {"project": str(project), "speaker": settings.speaker or character.name, "options": options}
        earlier = [action.session_uid for action in _lines_from(project, character)]
        self._start(character, [RequestedLine(request, "", "", scene.frame_start, earlier)])

    def reload(self, character: Object, action: bpy.types.Action) -> None:
        """Start to read a line from its project again. It stays where its strips are now."""
        self._start(character, [_reloaded(character, action)])

    def edit(self, character: Object, action: bpy.types.Action) -> None:
        """Open a line's project in Lipwright's window, and reload it whenever it is saved."""
        if not (project := _project_of(action)).is_file():
            raise UserError(f"{project} does not exist: animate the sound again.")
        launch([*program(), str(project)], stdin=subprocess.DEVNULL, start_new_session=True)
        self._watch(character, project)
        if action.lipwright.speaker:
            for other in (each for each in bpy.data.objects if each.lipwright_is_speaker):
                self._watch(other, project)

    def clear_messages(self) -> None:
        self.error, self.notes = "", []

    def cancel(self) -> None:
        if self.job:
            self.child.stop()
            self.job = None

    def receive(self, wait: bool) -> bool:
        """Handle the replies so far, or wait for them all. Return whether the scene was changed."""
        while (job := self.job) and (wait or not job.replies.empty()):
            match job.replies.get():
                case {"task": task, "done": done}:
                    job.task, job.done = task, done
                case {"warning": sentence}:
                    self.notes.append(sentence.removeprefix(f"{job.snapshot.path}: "))
                case {"error": sentence}:
                    self.job = None
                    raise UserError(sentence)
                case {"result": result}:
                    self.job = None
                    with bpy.context.temp_override(scene=by_uid(bpy.data.scenes, job.scene)):
                        self._apply(job, result)
                    return True
        return False

    def reload_saved(self) -> None:
        """Update one character whose project has been saved. One in another scene waits until that is shown."""
        for (uid, project), seen in self.watched.items():
            if not project.exists() or (saved := project.stat().st_mtime_ns) == seen:
                continue
            character = next((each for each in bpy.context.scene.objects if each.session_uid == uid), None)
            if character and (lines := [each for each in lines_of(character) if project in self._history(each)]):
                if saved not in self.watched.values():  # Keep the messages about this save's other speakers.
                    self.clear_messages()
                self.watched[uid, project] = saved
                distinct = {_project_of(action): action for action in lines}.values()
                self._start(character, [self._updated(character, action, project) for action in distinct])
                return

    def _history(self, action: bpy.types.Action) -> list[Path]:
        """List a line's project, then the one that it was copied from, and so on."""
        projects = [_project_of(action)]
        while request := self.requests.get(projects[-1]):
            projects.append(Path(request["earlier"]))
        return projects

    def _updated(self, character: Object, action: bpy.types.Action, saved: Path) -> RequestedLine:
        """Reload a line after a save. If it was animated again since the window opened, repeat that on the save."""
        line, history = _reloaded(character, action), self._history(action)
        if not (copies := history[: history.index(saved)]):
            return line
        if any((character.session_uid, copy) in self.watched for copy in copies):
            raise UserError(
                f"The save of {saved.name} is not used, since {action.name} was animated again and opened in another"
                " window: click Edit in Lipwright, and make your changes there."
            )
        self.notes.append(
            f"{action.name} was animated again after its window opened, so Blender's changes are added to your save."
            " Click Edit in Lipwright to see both."
        )
        oldest, latest = self.requests[copies[-1]], self.requests[copies[0]]
        request = oldest | {"project": str(_new_project(line.sound)), "sound": latest["sound"]}
        return replace(line, request=request | {"options": latest["options"] | line.request["options"]})

    def _watch(self, character: Object, project: Path) -> None:
        self.watched.setdefault((character.session_uid, project), project.stat().st_mtime_ns)
        _start_timer()

    def _start(self, character: Object, lines: list[RequestedLine]) -> None:
        _check_editable(members_of(character))
        snapshot = Snapshot.of(character, _folder())
        asked = [line.request for line in lines]
        replies = self.child.ask({"character": str(snapshot.path), "nodes": snapshot.transforms(), "lines": asked})
        self.job = PendingJob(bpy.context.scene.session_uid, character.session_uid, snapshot, lines, replies)
        _start_timer()

    def _apply(self, job: PendingJob, result: dict[str, Any]) -> None:
        character = by_uid(bpy.data.objects, job.character)
        _check_editable(members := members_of(character))
        for node in job.snapshot.nodes:
            job.snapshot.target(node)  # Refuses a rig that has lost a part, before anything is changed.
        for follower in result["followers"]:
            self.notes.append(f"{job.snapshot.add_shape_keys(follower).name} was given shape keys, to follow the face.")
        conflicts: dict[str, None] = {}
        for line, answer in zip(job.lines, result["lines"], strict=True):
            replaced = [earlier for earlier in lines_of(character) if earlier.session_uid in line.replaces]
            if speaker := line.request.get("speaker"):
                place_voice(answer, line.origin, replaced)
            for earlier in replaced:
                if strips.remove(earlier, members):
                    self.notes.append(f"The keys that you edited are kept in the action '{earlier.name}'.")
            curves, options = strips.curves_of(answer, job.snapshot, members), line.request["options"]
            action, slots = strips.new_action(line.sound or answer["name"], curves, options["keys"] == "cubic")
            source, project = action.lipwright, line.request["project"]
            source.project, source.full_path = stored_path(project), project
            if "earlier" in line.request:
                self.requests[Path(project)] = line.request
            if speaker:
                source.speaker, character.lipwright_is_speaker = answer["id"], True
                source.voice = Path(answer["voice"]).name
                self._watch(character, Path(project))
            else:
                source.sound, source.file, source.line = line.sound, line.file, answer["id"]
                source.scene = bpy.context.scene.name
            source.options = json.dumps(line.request.get("earlier_options", {}) | options)
            source.parts, source.key_type = options["parts"], options["keys"]
            source.lead, source.checksum = answer["lead"], strips.checksum(action)
            for owner, own in curves.items():
                spans = line.spans.get(owner.session_uid) or next(iter(line.spans.values()), [Span(line.origin)])
                strips.place(owner, own, slots[owner], spans, answer["frames"])
                conflicts |= dict.fromkeys(strips.conflicts(owner, own))
        if conflicts:
            self.notes.append(f"These may not follow their keys: {', '.join(conflicts)}.")


SESSION = Session()


def tick() -> float | None:
    """Do what is due, and return the seconds until the timer's next call, or None to end it."""
    windows, needs_redraw = bpy.context.window_manager.windows, bool(SESSION.job)
    with bpy.context.temp_override(window=windows[0]):
        try:
            # In other modes, undo would not cover the change.
            if bpy.context.mode in EDITABLE_MODES and not bpy.app.is_job_running("RENDER"):
                if SESSION.receive(wait=False):
                    bpy.ops.ed.undo_push(message="Lipwright")
                if not SESSION.job:
                    SESSION.reload_saved()
        except (UserError, OSError) as error:
            SESSION.error, needs_redraw = str(error), True
    if needs_redraw:
        for area in (area for window in windows for area in window.screen.areas):
            area.tag_redraw()
    return BUSY_INTERVAL if SESSION.job else WATCH_INTERVAL if SESSION.watched else None


@bpy.app.handlers.persistent
def reset(*_: object) -> None:
    """Drop all that belongs to the open blend file."""
    SESSION.cancel()
    SESSION.clear_messages()
    SESSION.watched.clear()
    SESSION.requests.clear()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


@bpy.app.handlers.persistent
def locate_projects(*_: object) -> None:
    """Record where the projects are, since they may have been moved with the blend file."""
    for action in (each for each in bpy.data.actions if each.lipwright.project and not each.library):
        action.lipwright.full_path = str(_project_of(action))


def _reloaded(character: Object, action: bpy.types.Action) -> RequestedLine:
    """Ask for a line as its project has it, in place of all its strips. A duplicate may have a copy of the action."""
    source, project = action.lipwright, _project_of(action)
    options, made_with = _export_options(source.parts, source.key_type), json.loads(source.options)
    request = {"project": str(project), "id": source.line, "speaker": source.speaker, "options": options}
    request["earlier_options"] = made_with
    actions, scale = _lines_from(project, character), scene_fps() / made_with.get("fps", scene_fps())
    placed = [strip for _, strip in strips.strips_of(members_of(character)) if strip.action in actions]
    origin = strips.span_of(placed[0], scale).origin
    # A trimmed sound begins on another frame at another rate.
    shift = file_start(sound) - origin if scale != 1 and (sound := sound_of(action)) else 0
    spans: dict[int, list[Span]] = {}
    for strip in placed:
        span = strips.span_of(strip, scale)
        spans.setdefault(strip.id_data.session_uid, []).append(span._replace(origin=span.origin + shift))
    replaces = [each.session_uid for each in actions]
    return RequestedLine(request, source.sound, source.file, origin + shift, replaces, spans)


def _start_timer() -> None:
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


def _check_editable(members: list[Object]) -> None:
    faces = {each.data: each for each in members if each.type == "MESH" and each.data.shape_keys}
    if other := next((each for each in bpy.context.scene.objects if each.data in faces and each not in members), None):
        raise UserError(
            f"{faces[other.data].name} shares its mesh with {other.name}, which would speak too:"
            " choose Object > Relations > Make Single User."
        )
    for owner in (*members, *shape_keys_of(members)):
        if owner.library:
            raise UserError(f"{owner.name} is linked: make a library override of it, or make it local.")
        if (data := owner.animation_data) and (data.use_tweak_mode or not data.use_nla):
            raise UserError(f"The NLA of {owner.name} is off, or a strip is being tweaked: see the NLA editor.")


def _export_options(parts: str, key_type: str) -> dict[str, Any]:
    return {"parts": parts, "keys": key_type, "fps": scene_fps()}


def _folder() -> Path:
    if not bpy.data.filepath:
        return Path(bpy.utils.extension_path_user(__package__, create=True))
    (folder := Path(bpy.data.filepath).with_name("lipwright")).mkdir(exist_ok=True)
    return folder


def _new_project(name: str) -> Path:
    """Name a new file, since undo, the other half of a cut or another blend file may still use the earlier one."""
    return _folder() / f"{bpy.path.clean_name(name)}-{uuid.uuid4().hex[:6]}.lipwright"


def _project_of(action: bpy.types.Action) -> Path:
    stored, full = absolute_path(action.lipwright.project), Path(action.lipwright.full_path)
    return full if not stored.exists() and full.is_file() else stored


def _lines_from(project: Path, character: Object) -> list[bpy.types.Action]:
    return [action for action in lines_of(character) if _project_of(action) == project]
