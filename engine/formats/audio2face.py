"""Audio2Face's blendshape JSON: a weight for each of the character's shapes, and its head and eye joints."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..errors import LipwrightError
from ..face import quaternions
from ..face.channels import CHANNELS, HEAD, VISEMES
from ..face.puppet import Puppet
from ..face.shape_names import match_shapes, shipped_shapes
from ..face.skeleton import EYES, JAW_DEGREES
from ..face.take import Take
from ..system.versions import check_version
from ..timing.rates import parse_rate
from .common.caching import cached_on_first_argument
from .common.clip import Clip
from .common.foreign import LARGEST_FILE, foreign_take, report_dropped
from .common.spreadsheet import check_size

RIG = "lipwrightRig"
"""Our one addition to the format: what the shapes and joints mean, without which the file could not be read back."""
RIG_VERSION = 1
MOST_SHAPES = 10_000


def write(clip: Clip, path: Path) -> None:
    character = clip.puppet.character
    batches = [clip.puppet.pose(clip.take, frames, clip.rate) for frames in clip.batches()]
    driven = batches[0].joints
    facts = {
        "exportFps": clip.rate.numerator if clip.rate.denominator == 1 else float(clip.rate),
        "trackPath": clip.sound.name if clip.sound else "",
        "numPoses": len(character.shape_names),
        "numFrames": len(clip.frames),
        "facsNames": character.shape_names,
        "joints": [character.joint_names[joint] for joint in driven],
        RIG: _describe(clip.puppet, driven),
    }
    places = np.array([character.joints[joint].rest[:3, 3] for joint in driven])
    tables = {
        "weightMat": [poses.weights for poses in batches],
        "rotations": [poses.rotations for poses in batches],
        "translations": [
            np.broadcast_to(places if poses.shifts is None else places + poses.shifts, (len(poses), *places.shape))
            for poses in batches
        ],
    }
    with path.open("wb") as file:
        file.write(("{\n" + ",\n".join(f'"{name}": {json.dumps(fact)}' for name, fact in facts.items())).encode())
        for done, (name, blocks) in enumerate(tables.items()):
            for index, block in enumerate(blocks):
                clip.report((done + index / len(blocks)) / len(tables))
                file.write(b",\n" if index else f',\n"{name}": [\n'.encode())
                file.write(_lines(block))
            file.write(b"\n]")
        file.write(b"\n}\n")


def _lines(frames: np.ndarray) -> bytes:
    """Format each frame as a JSON list on its own line, with six decimals and no -0.0."""
    text = orjson.dumps(frames.astype(np.float64, order="C").round(6) + 0, option=orjson.OPT_SERIALIZE_NUMPY)
    opening = b"[" * (frames.ndim - 1)
    return text[1:-1].replace(b"," + opening, b",\n" + opening)


@cached_on_first_argument
def _describe(puppet: Puppet, driven: tuple[int, ...]) -> dict[str, Any]:
    character = puppet.character
    joints = {
        role: {
            "name": name,
            "rest": quaternions.from_matrix(character.joints[joint].rest).tolist(),
            "worldRest": quaternions.from_matrix(character.world_rest[joint]).tolist(),
        }
        for role, name in puppet.mapping.joints.items()
        if (joint := character.joint_names.index(name)) in driven
    }
    return {"version": RIG_VERSION, "shapes": puppet.mapping.shapes, "joints": joints}


def read(path: Path) -> Take:
    check_size(path, LARGEST_FILE)
    try:
        content = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise LipwrightError(f"{path} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise LipwrightError(f"{path} is not JSON text in UTF-8.") from None
    for key in ("facsNames", "weightMat", "exportFps"):
        if not isinstance(content, dict) or content.get(key) is None:
            raise LipwrightError(f'{path} is not Audio2Face\'s blendshape JSON: it has no "{key}".')
    try:
        check_version(content.get(RIG, {}).get("version", 1), RIG_VERSION, path)
        with np.errstate(all="ignore"):
            curves, dropped = _shape_curves(content)
            curves |= _joint_curves(content)
        if not all(len(curve) == len(content["weightMat"]) and np.isfinite(curve).all() for curve in curves.values()):
            raise ValueError
        take = foreign_take(curves, parse_rate(content["exportFps"]), path)
        if RIG not in content:  # In our own files, what the mapping leaves out is correctives and constants.
            report_dropped([*dropped, *(f"the joint {name}" for name in content.get("joints") or ())], path)
        return take
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise LipwrightError(
            f"{path} is damaged: it needs a number for every shape and joint on every frame."
        ) from None


def _shape_curves(content: dict[str, Any]) -> tuple[dict[str, np.ndarray], list[str]]:
    """Solve for the channels' curves, and list the animated shapes that no channel uses."""
    names, weights = content["facsNames"], np.array(content["weightMat"], np.float64)
    if weights.ndim != 2 or weights.shape[1] != len(names) or len(names) > MOST_SHAPES:
        raise ValueError
    mapped = content[RIG]["shapes"] if RIG in content else shipped_shapes(names) or match_shapes([names])
    mapped = {channel: shapes for channel, shapes in mapped.items() if channel in CHANNELS}
    gains = np.array([[shapes.get(name, 0) for name in names] for shapes in mapped.values()], np.float64)
    if not np.isfinite(gains).all():
        raise ValueError
    curves = dict(zip(mapped, (weights @ np.linalg.pinv(gains)).T, strict=True)) if mapped else {}
    unused = VISEMES if "jawOpen" in mapped else ()
    used = {name for channel, shapes in mapped.items() if channel not in unused for name in shapes}
    return curves, [name for name, curve in zip(names, weights.T, strict=True) if name not in used and curve.any()]


def _joint_curves(content: dict[str, Any]) -> dict[str, np.ndarray]:
    """Recover the head, gaze and jaw curves from joints. Only Lipwright's files give the rest poses that this needs."""
    turns = {}
    for role, joint in content.get(RIG, {}).get("joints", {}).items():
        rotations = np.array(content["rotations"], np.float64)[:, content["joints"].index(joint["name"])]
        rest, axes = (quaternions.to_matrix(np.array(joint[key])) for key in ("rest", "worldRest"))
        turns[role] = axes @ rest.T @ quaternions.to_matrix(rotations) @ axes.T
    curves: dict[str, np.ndarray] = {}
    if turns.keys() & {"neck", "head"}:
        curves |= dict(zip(HEAD, _angles(turns.get("neck", np.eye(3)) @ turns.get("head", np.eye(3))), strict=True))
    for eye in turns.keys() & EYES.keys():
        curves |= dict(zip(EYES[eye], _angles(turns[eye]), strict=False))
    if "jaw" in turns:
        curves["jawOpen"] = -_angles(turns["jaw"])[1] / JAW_DEGREES
    return curves


def _angles(turns: np.ndarray) -> np.ndarray:
    """Convert (T, 3, 3) rotations to (3, T) yaw, pitch and roll in degrees, with a take's signs."""
    yaw = np.arctan2(turns[:, 0, 2], turns[:, 2, 2])
    roll = np.arctan2(turns[:, 1, 0], turns[:, 1, 1])
    return np.degrees([yaw, np.arcsin(turns[:, 1, 2].clip(-1, 1)), roll])
