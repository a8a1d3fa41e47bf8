"""Unity's animation clip, in YAML. Its paths and names are those that Unity gives the character's FBX file."""

import json
import shutil
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

from ..face import quaternions
from .common.clip import Clip
from .common.cubic import HermiteCurve
from .common.keys import FULL_QUATERNION, Keys, shapes_of
from .fbx import original, scene

TRANSFORM, SKINNED_MESH = 4, 137
SMOOTH, BROKEN, LINEAR = 0, 1, 69
"""Tangent modes."""
MIRROR = np.array([1, -1, -1, 1])
"""Unity is left-handed, and mirrors a model's x when it imports it. This does the same to a quaternion."""
BYTES_PER_KEY = 450
"""For a shape, which has each key twice."""

HEADER = """\
%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_ObjectHideFlags: 0
  m_Name: {name}
  serializedVersion: 6
  m_Legacy: 0
  m_Compressed: 0
  m_UseHighQualityCurve: 1
  m_SampleRate: {rate:.9g}
  m_WrapMode: 0
  m_AnimationClipSettings:
    serializedVersion: 2
    m_StartTime: 0
    m_StopTime: {stop:.9g}
    m_LoopTime: 0
  m_Events: []
"""
CURVE = b"""\
  - curve:
      serializedVersion: 2
      m_Curve:
%s      m_PreInfinity: 2
      m_PostInfinity: 2
      m_RotationOrder: 4
"""
KEY = """\
      - serializedVersion: 3
        time: %.9g
        value: {0}
        inSlope: {0}
        outSlope: {0}
        tangentMode: %d
        weightedMode: 0
"""
BINDING = """\
    - serializedVersion: 2
      path: {}
      attribute: {}
      script: {{fileID: 0}}
      typeID: {}
      customType: {}
      isPPtrCurve: 0
"""


class BoundCurve(NamedTuple):
    path: str
    curve: HermiteCurve
    attribute: str = ""
    """The property of a curve of single numbers, on the component whose class is `owner`."""
    owner: int = TRANSFORM


def write(clip: Clip, path: Path) -> None:
    keys, character = Keys.of(clip), clip.puppet.character
    static = original.reopen(character, True) if original.exists(character) else scene.build(clip.rig, "y", True, False)
    # Unity makes a file's only root the model itself.
    below = slice(static.roots == 1, None)
    shapes, rotations, positions, bindings = [], [], [], []
    for name, column in keys.driven_shapes().items():
        curve = keys.of_shapes([column]).scaled(100)
        for channel in static.channels.get(name, ()):
            shapes.append(BoundCurve("/".join(channel.path[below]), curve, f"blendShape.{channel.name}", SKINNED_MESH))
            bindings.append(BINDING.format(_hashed(shapes[-1].path), _hashed(channel.name), SKINNED_MESH, 20))
    for motion in keys.joint_motions():
        bone = static.bones[motion.joint]
        turns = quaternions.product(bone.rest(), motion.turns) * MIRROR
        rotations.append(BoundCurve("/".join(bone.path[below]), keys.curve(turns, FULL_QUATERNION, motion.is_of_lips)))
        bindings.append(BINDING.format(_hashed(rotations[-1].path), 2, TRANSFORM, 0))
        if motion.shifts is not None:
            translations = bone.translations(motion.shifts) * static.metres_per_unit * (-1, 1, 1)
            positions.append(BoundCurve(rotations[-1].path, keys.of_translations(translations, motion.is_of_lips)))
            bindings.append(BINDING.format(_hashed(positions[-1].path), 1, TRANSFORM, 0))
    # The Animation window shows and edits only the editor's copies, which hold one number each.
    editable = [part for track in rotations for part in _components(track, "m_LocalRotation")]
    editable += [part for track in positions for part in _components(track, "m_LocalPosition")]

    def write_curves(tracks: list[BoundCurve], file: IO[bytes]) -> None:
        for _, group in groupby(tracks, lambda track: id(track.curve)):  # A shape's meshes share its curve.
            clip.report(1.0)
            sharing = list(group)
            text = _curve_text(sharing[0], float(clip.rate))
            for track in sharing:
                file.writelines([text, _encoded(_target_text(track))])

    # Formatting numbers takes most of the time, so the shapes' text is made once for its two sections.
    with path.open("wb") as file, TemporaryFile(dir=path.parent) as shape_text:
        write_curves(shapes, shape_text)
        file.write(_encoded(HEADER.format(name=_quoted(clip.name), rate=float(clip.rate), stop=clip.times[-1])))
        for title, tracks in {"Rotation": rotations, "Position": positions, "Float": [], "Editor": editable}.items():
            has_shapes = bool(shapes) and title in ("Float", "Editor")
            file.write(_encoded(f"  m_{title}Curves:{'' if has_shapes or tracks else ' []'}\n"))
            if has_shapes:
                shape_text.seek(0)
                shutil.copyfileobj(shape_text, file)
            write_curves(tracks, file)
        heading = f"  m_ClipBindingConstant:\n    genericBindings:{'' if bindings else ' []'}\n"
        file.writelines(map(_encoded, [heading, *bindings, "    pptrCurveMapping: []\n"]))


def estimate(clip: Clip) -> int:
    options = clip.options
    if options.keys == "cubic" or options.tolerance:
        return 0
    return BYTES_PER_KEY * len(clip.frames) * len(shapes_of(clip.puppet, options.parts))


def _curve_text(track: BoundCurve, rate: float) -> bytes:
    curve = track.curve
    in_slopes, out_slopes = curve.tangents().swapaxes(0, 1) * rate
    is_smooth = (in_slopes == out_slopes).all(axis=1)
    modes = np.full(len(is_smooth), LINEAR) if curve.slopes is None else np.where(is_smooth, SMOOTH, BROKEN)
    value = (
        "%.7f" if track.attribute else "{" + ", ".join(f"{axis}: %.7f" for axis in "xyzw"[: in_slopes.shape[1]]) + "}"
    )
    rows = np.c_[curve.times / rate, curve.values, in_slopes, out_slopes, modes]
    return CURVE % (KEY.format(value).encode() * len(rows) % tuple(rows.ravel().tolist()))


def _target_text(track: BoundCurve) -> str:
    owner = f"    attribute: {_quoted(track.attribute)}\n    classID: {track.owner}\n    script: {{fileID: 0}}\n"
    return f"    path: {_quoted(track.path)}\n{owner if track.attribute else ''}"


def _components(track: BoundCurve, attribute: str) -> Iterator[BoundCurve]:
    for axis, curve in zip("xyzw", track.curve.components(), strict=False):
        yield BoundCurve(track.path, curve, f"{attribute}.{axis}")


def _hashed(text: str) -> int:
    return zlib.crc32(_encoded(text))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
