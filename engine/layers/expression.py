"""Applying emotions, an added expression and the face controls on top of speech."""

import numpy as np

from ..face.channels import MOUTH, SHAPES, UPPER_FACE, sides
from .emotion_mix import EmotionMix
from .frames import Frames
from .lips import PARTING
from .variant_curves import ROW, UPPER_CUES, rows_of

LOWER, UPPER = rows_of(MOUTH), rows_of(UPPER_FACE)
SQUINTS = rows_of(sides("eyeSquint"))
JAW = rows_of(("jawOpen", "mouthClose"))
SPREADING = rows_of(tuple(name for name in SHAPES if name[5:].startswith(("Smile", "Stretch", "Dimple", "Press"))))

OPPOSING = {"browDown": ("browOuterUp", "browInnerUp"), "browOuterUp": ("browDown",), "mouthFrown": ("mouthSmile",)}
"""A held shape damps the motion that opposes it: an angry brow does not lift on a stress."""


def smooth(frames: Frames) -> None:
    """Smooth the lower and upper face. No other layer reads nearby frames: see `smoothing_reach`."""
    generated = frames.generated
    for name, rows in (("lower_smoothing", LOWER), ("upper_smoothing", rows_of(UPPER_FACE + UPPER_CUES))):
        width = smoothing_reach(frames.direction.value(name)) * float(generated.rate) + 1
        if width > 1:
            shifts = np.arange(1 - np.ceil(width), np.ceil(width), dtype=np.intp)
            taps = np.cos(shifts / width * np.pi / 2, dtype=np.float32) ** 2
            nearby = np.clip(frames.numbers + shifts[:, None], 0, len(generated) - 1)
            frames.rows[rows] = np.einsum("t,tfr->rf", taps / taps.sum(), generated.values[nearby[..., None], rows])


def smoothing_reach(smoothing: float) -> float:
    """Return the smoothing radius in seconds. The filter is centred, so unlike exponential smoothing it adds no lag."""
    return 2 * smoothing


def scale(frames: Frames, shapes: np.ndarray) -> None:
    """Apply the lower face, jaw and upper face strengths to (52, T) weights, in place."""
    for name, rows in (("lower_strength", LOWER), ("jaw_strength", JAW), ("upper_strength", UPPER)):
        if name in frames.direction.curves.get("control", ()):
            shapes[rows] *= frames.setting(name)


def express(frames: Frames, mix: EmotionMix, sealed: np.ndarray) -> None:
    """Add the emotions and the expression. `sealed` is (T,), and 1 where speech needs the lips together."""
    expression = frames.settings("expression")
    if not mix and not expression:
        return
    emoted = frames["emoted"]
    frames.rows[JAW] *= mix.factor("jaw") * (1 - emoted) + emoted
    face = mix.face(frames["voice"])
    for name, weight in expression.items():
        face[ROW[name]] += weight
    # Breathing opens the jaw only between phrases.
    face[ROW["jawOpen"]] += 0.05 * mix.breath * (1 - frames["speaking"])
    face[rows_of(sides("noseSneer"))] += 0.05 * mix.breath
    scale(frames, face)
    np.clip(face, 0, 1, out=face)
    # A lower lid rises only as far as the upper one leaves it room.
    face[SQUINTS] = np.minimum(face[SQUINTS], 1.3 * (1 - face[rows_of(sides("eyeBlink"))]))

    face[ROW["jawOpen"]] *= 1 - 0.55 * frames["speaking"]
    face[PARTING] *= 1 - sealed
    face[SPREADING] *= 1 - np.minimum(frames["mouthPucker"] + frames["mouthFunnel"], 0.6)
    if emoted.any():
        # Only what the model's own face lacks is added, so that no emotion is applied twice.
        shown = emoted * frames.generated.values[frames.numbers, : len(SHAPES)].T
        scale(frames, shown)
        face -= np.minimum(face, shown)
    for name, others in OPPOSING.items():
        held = face[rows_of(sides(name))].mean(axis=0)
        for other in others:
            frames.rows[rows_of(sides(other))] *= 1 - held
    frames.shapes[:] += face * np.maximum(1 - frames.shapes, 0)


def adjust(frames: Frames, sealed: np.ndarray) -> None:
    """Apply the lip-open offset, and each shape's gain and offset."""
    frames["jawOpen"] += frames.setting("lip_open_offset") * (1 - sealed)
    for name, gain in frames.settings("gain").items():
        frames[name] *= gain
    for name, offset in frames.settings("offset").items():
        frames[name] += offset
