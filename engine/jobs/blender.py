"""Answering the Blender add-on: animating its lines, and turning them into F-Curves for its rig."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..audio.mix import Mix
from ..direction import EMOTIONS
from ..errors import LipwrightError
from ..face.character import Character
from ..face.mapping import Mapping
from ..face.puppet import Puppet
from ..face.take import Animation
from ..formats.common import sound as wav
from ..formats.common.clip import Clip
from ..formats.common.cubic import HermiteCurve
from ..formats.common.keys import FULL_QUATERNION, JointMotion, Keys
from ..formats.common.staging import Staging
from ..progress import Progress, silently
from ..project import Line, Project
from ..project.cast import Speaker
from ..project.file import save_project
from ..project.media import FAULTS, Media
from ..system.files import replacing
from ..system.log import LOG
from .animate import keyword_options
from .digest import digest
from .options import Options
from .projects import opened
from .runner import JobRunner
from .scene_import.lines import LineMaker
from .scene_import.sources import SourceLine
from .scene_import.sources.dialogue import seconds
from .speakers import speaker_named, speaker_tracks

HANDLE = Fraction(1, 5)
"""The seconds in which a face eases from rest and back, so that it does not jump at the ends of a strip."""


@dataclass(frozen=True)
class BlenderNode:
    """The bone or object that a node of the character's GLB stands for."""

    rotation_mode: str
    """QUATERNION, or an Euler order such as XYZ."""
    rotation: tuple[float, float, float, float]
    """Its rotation channels at rest, as an xyzw quaternion."""
    unit: float
    """The metres in a unit of its location channels."""


@dataclass(frozen=True)
class SoundStrip:
    name: str
    path: str
    start: float
    end: float
    """With `start`, the seconds of the file that are heard."""


@dataclass(frozen=True)
class LineRequest:
    project: str
    """The project to write for `sound`, or to read if there is none."""
    sound: SoundStrip | None = None
    id: str = ""
    speaker: str = ""
    """In place of a line's id, the name or id of the speaker whose whole performance is wanted."""
    options: dict[str, Any] = field(default_factory=dict)
    """As for `animate`."""
    earlier: str = ""
    """The project of the line that `sound` replaces, whose edits are kept."""
    earlier_options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    character: str
    nodes: dict[int, BlenderNode]
    lines: list[LineRequest]


class _RequestedAnimation(NamedTuple):
    """A line, or a speaker's whole performance."""

    id: str
    name: str
    take: Animation
    puppet: Puppet
    lead: Fraction = Fraction(0)
    """The seconds from the start of its recording to its first frame."""
    voice: Mix | None = None


def answer(request: Request, runner: JobRunner, progress: Progress) -> dict[str, Any]:
    """Return each line's F-Curves, as offsets from the rest pose, and the shapes that the rig's meshes must gain."""
    lines = []
    followers: dict[int | None, dict[str, Any]] = {}
    for index, asked in enumerate(request.lines):

        def report(task: str, done: float, index: int = index) -> None:
            progress(task, (index + done) / len(request.lines))

        report("Reading the character", 0)
        options, path = keyword_options("addon", asked.options | {"character": request.character}), Path(asked.project)
        if asked.sound:
            project = _new_project(asked, options, runner, report)
            save_project(project, path)
        else:
            project = opened(path)
        found = (_speaker if asked.speaker else _line)(project, asked, options, runner)
        puppet, export, rate = found.puppet, options.export, options.export.fps or project.rate
        frames = export.frames(found.take.duration, rate)
        clip = Clip(found.take, puppet, found.voice, export, export, rate, frames, Staging(path), silently)
        report("Making the keys", 0.9 if asked.sound else 0.1)
        keys = Keys.of(clip)
        shapes = {name: _points(keys.of_shapes([column]))[0] for name, column in keys.driven_shapes().items()}
        nodes = {}
        for motion in keys.joint_motions():
            if (node := puppet.character.joints[motion.joint].node) is not None:
                nodes[node] = dict(_channels(keys, motion, request.nodes[node]))
        if not (shapes or nodes):
            raise LipwrightError("This character cannot move the parts that are chosen: see Animate, under Options.")
        voice = str(_saved_voice(clip, project, Path(request.character).parent)) if found.voice else ""
        about = {"id": found.id, "name": found.name, "lead": float(found.lead * rate), "frames": len(frames)}
        lines.append(about | {"shapes": shapes, "nodes": nodes, "voice": voice})
        followers |= _followers(puppet.character)
    return {"lines": lines, "followers": list(followers.values())}


def _line(project: Project, asked: LineRequest, options: Options, runner: JobRunner) -> _RequestedAnimation:
    if not (line := project.lines[0] if asked.sound else project.line(asked.id)):
        raise LipwrightError(f"{asked.project} no longer has this line: animate its sound again.")
    puppet = runner.puppet(replace(options, mapping=project.character_of(line.speaker)[1]))
    return _RequestedAnimation(line.id, line.name, project.directed(line).animation(), puppet, -line.soundtrack.origin)


def _speaker(project: Project, asked: LineRequest, options: Options, runner: JobRunner) -> _RequestedAnimation:
    speaker = speaker_named(project, path := Path(asked.project), asked.speaker)
    assert options.character
    # Blender's character plays the speaker, so it is no problem if they have none of their own.
    project = project.with_speaker(replace(speaker, character=Media.of(options.character)))
    _, tracks = speaker_tracks(project, path, replace(options, own_sound=True))
    track = next(track for track in tracks if track.id == speaker.id)
    for problem in track.problems:
        LOG.warning(problem)
    if speaker.mapping and _fits(speaker.mapping, speaker.name, options, runner):
        options = replace(options, mapping=speaker.mapping)
    voice = track.sound if track.sound.tracks else None
    return _RequestedAnimation(speaker.id, speaker.name, track.animation, runner.puppet(options), voice=voice)


def _saved_voice(clip: Clip, project: Project, folder: Path) -> Path:
    """Write a speaker's lines as one file. Its name changes with them, since Blender may hold the old one open."""
    content = digest([repr(clip.sound), clip.duration, [media.digest for media in project.media]])
    if not (path := folder / f"voice-{content[:10]}.wav").exists():
        with replacing(path) as draft:
            wav.save(clip, draft)
    return path


def _new_project(asked: LineRequest, options: Options, runner: JobRunner, progress: Progress) -> Project:
    """Animate a sound. If it replaces a line, only the settings that have changed in Blender replace that line's."""
    sound, rate = asked.sound, options.export.fps
    assert sound and rate and options.character
    mapping, character = options.loaded_mapping(), Media.of(options.character)
    runner.check_options(replace(options, mapping=mapping))
    earlier = Project()
    if Path(asked.earlier).is_file():
        earlier = opened(Path(asked.earlier))
    elif asked.earlier:
        LOG.warning(f"{asked.earlier} does not exist, so {sound.name} lacks any edits that were saved in it.")
    changed = _differing(asked.options, asked.earlier_options)
    old = earlier.line(asked.id)
    source = SourceLine(sound.name, Path(sound.path), options, trim=(seconds(sound.start), seconds(sound.end)))
    maker = LineMaker(lambda: runner.performer(options, progress), progress)

    def made(source: SourceLine, updated: Line | None = None) -> Line:
        return replace(maker.line(source, Speaker(sound.name), updated), name=sound.name, speaker=None)

    if not old:
        handle = round(HANDLE * rate) / rate
        return Project((made(source).with_handles(handle, handle),), character, mapping, rate)
    line = made(source, old)
    if line.audio.file.digest != line.last_given.audio.file.digest:
        LOG.warning(f"{line.name} was re-recorded, so the face follows {line.audio.path.name} and not its sound strip.")
    if changed & {"style", "seed", "emotion"}:
        draw = vars(line.variant.draw.within(runner.performer(options, progress).styles)) if line.variant else {}
        kept = replace(options, channel=line.audio.channel, **{name: draw[name] for name in draw.keys() - changed})
        if fault := FAULTS.get(line.audio.file.state()):
            name = line.audio.path.name
            raise LipwrightError(f"{name} {fault}: click Edit in Lipwright on {line.name}, and relink it.")
        new = made(SourceLine(line.name, line.audio.path, kept, trim=line.trim, text=line.transcript))
        if new.variant and changed & {"style", "seed"}:
            line = maker.with_pins_met(line.adopting(new.variant))
        emotions = _differing(asked.options.get("emotion", {}), asked.earlier_options.get("emotion", {}))
        for name in EMOTIONS if "auto" in emotions else sorted(emotions):
            line = replace(line, direction=line.direction.with_curve(name, new.direction.curve(name)))
    if "mapping" not in changed and not mapping and (saved := earlier.mapping):
        is_kept = earlier.character == character if saved.is_automatic else _fits(saved, sound.name, options, runner)
        mapping = saved if is_kept else None
    return Project((line,), character, mapping, rate)


def _differing(first: dict[str, Any], second: dict[str, Any]) -> set[str]:
    return {name for name in first | second if first.get(name) != second.get(name)}


def _fits(mapping: Mapping, owner: str, options: Options, runner: JobRunner) -> bool:
    """Tell whether a speaker's or a line's mapping works on the character, and warn if it does not."""
    try:
        runner.puppet(replace(options, mapping=mapping))
    except LipwrightError:
        LOG.warning(f"{owner}'s mapping is for another rig, so this one is mapped automatically.")
        return False
    return True


def _channels(keys: Keys, motion: JointMotion, node: BlenderNode) -> Iterator[tuple[str, list[bytes]]]:
    """Yield the name and the F-Curves of each property that a joint's motion changes."""
    rest = Rotation.from_quat(node.rotation)
    if node.rotation_mode == "QUATERNION":
        turns = np.roll(motion.turns, 1, axis=1) * np.sign(motion.turns[0, 3] or 1)
        yield "rotation_quaternion", _points(keys.of_joints(turns, (motion.joint,)))
    else:
        order = node.rotation_mode.lower()
        turned = Rotation.concatenate([rest, rest * Rotation.from_quat(motion.turns)])
        angles = np.unwrap(turned.as_euler(order), axis=0)[:, [order.index(axis) for axis in "xyz"]]
        yield "rotation_euler", _points(keys.curve(angles[1:] - angles[0], 2 * FULL_QUATERNION, motion.is_of_lips))
    if motion.shifts is not None:
        own = motion.shifts @ keys.clip.puppet.character.joints[motion.joint].rest[:3, :3]
        yield "location", _points(keys.of_translations(rest.apply(own) / node.unit, motion.is_of_lips))


def _points(curve: HermiteCurve) -> list[bytes]:
    """Give each component as (3, K, 2) floats: the frames and values of its keys, left handles and right handles."""
    thirds = np.pad(np.diff(curve.times), 1, constant_values=1) / 3
    steps = np.stack([np.zeros(len(curve.times)), -thirds[:-1], thirds[1:]])
    points = []
    for part in curve.components():
        slopes = part.tangents()[:, [0, 0, 1], 0].T
        points.append(_floats(np.stack([part.times + steps, part.values[:, 0] + steps * slopes], axis=-1)))
    return points


def _followers(character: Character) -> dict[int | None, dict[str, Any]]:
    """Give the vertices and the derived shapes of each mesh that follows the face, in the GLB's space."""
    to_file, found = np.linalg.inv(character.placement), {}
    for node in {mesh.node for mesh in character.meshes if mesh.derived}:
        parts = [mesh for mesh in character.meshes if mesh.node == node]
        vertices = np.vstack([mesh.vertices for mesh in parts])
        offsets = {name: np.zeros_like(vertices) for mesh in parts for name in mesh.derived}
        start = 0
        for mesh in parts:
            for name in mesh.derived:
                offsets[name][start + mesh.shapes[name].indices] = mesh.shapes[name].offsets
            start += len(mesh.vertices)
        found[node] = {
            "node": node,
            "vertices": _floats(vertices @ to_file[:3, :3].T + to_file[:3, 3]),
            "shapes": {name: _floats(moves @ to_file[:3, :3].T) for name, moves in offsets.items() if moves.any()},
        }
    return found


def _floats(values: np.ndarray) -> bytes:
    return values.astype(np.float32).tobytes()
