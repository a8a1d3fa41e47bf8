"""Lipwright's lossless take format: a safetensors file that holds a curve under each channel's name."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import LipwrightError
from ..face.channels import CHANNELS
from ..face.emotions import EMOTIONS
from ..face.take import Take
from ..system.versions import check_version
from ..timing.rates import FASTEST_RATE, exact, frame_count
from .common.clip import Clip
from .common.foreign import check_length

KEY = "lipwright-take"
VERSION = 1
LARGEST_VALUE = 1000
"""Weights go up to 1, and angles are in degrees."""


def write(clip: Clip, path: Path) -> None:
    take, frames = clip.take.baked(), slice(clip.frames.start, clip.frames.stop)
    curves = dict(zip(CHANNELS, np.ascontiguousarray(take.values[frames].T, np.float32), strict=True))
    for (layer, name), curve in take.custom.items():
        if layer == "rig" or name not in EMOTIONS or name in clip.puppet.mapping.channels:
            curves[f"{layer}:{name}"] = np.ascontiguousarray(curve[frames], np.float32)
    facts = {"version": VERSION, "rate": str(clip.rate), "duration": str(clip.duration)}
    # What a take lacks is left out, so that an older project still exports the same bytes.
    if clip.take.model:
        facts["model"] = clip.take.model
    if not curves["effort"].any():
        del curves["effort"]
    # Under one key, since safetensors writes several in an order that differs from run to run.
    path.write_bytes(save(curves, {KEY: json.dumps(facts)}))


def read(path: Path) -> Take:
    """Read a take. Channels that the file lacks are at rest, so old takes still open after channels are added."""
    path.open("rb").close()  # Raises the system's own error for a missing or unreadable file.
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()[KEY])
            check_version(facts["version"], VERSION, path)
            rate, duration, model = exact(facts["rate"]), exact(facts["duration"]), facts.get("model", "")
            names = {name for name in set(file.keys()) if name in CHANNELS or name.startswith(("control:", "rig:"))}
            count = frame_count(duration, rate)
            shapes = {tuple(file.get_slice(name).get_shape()) for name in names}
            if duration <= 0 or not 1 <= rate <= FASTEST_RATE or shapes != {(count,)} or not isinstance(model, str):
                raise ValueError
            check_length(count, rate, path)
            curves = {name: file.get_tensor(name) for name in names}
        if not all(curve.dtype == np.float32 and (np.abs(curve) < LARGEST_VALUE).all() for curve in curves.values()):
            raise ValueError
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError):
        raise LipwrightError(f"{path} is damaged, or is not one of Lipwright's takes.") from None
    custom = {name.partition(":")[::2]: curves.pop(name) for name in names - set(CHANNELS)}
    return replace(Take.resting(duration, rate).with_curves(curves), model=model, custom=custom)
