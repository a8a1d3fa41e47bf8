"""Head motion: changes of posture and beats that follow the speech, then the direction's posture, keys and gestures."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import HEAD
from .emotion_mix import EmotionMix
from .filters import blurred, delayed, plateaus, pulses
from .frames import Frames
from .habits import Habits
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import rows_of

ANGLES = rows_of(HEAD)
WIDEST_POSTURE, WIDEST_BEAT = np.array([[[17], [7], [8]], [[9], [9], [5]]], np.float32)
"""The degrees of yaw, pitch and roll that each approaches and never passes. A large posture leaves room for beats."""
TURNS = ((0.44, 0.5), (0.56, 1.3), (0.7, 2.2))
"""The seconds that each kind of turn takes, and for which it is held."""
TURN = np.array([[1.15], [1.0], [1.4]], np.float32)
BEAT = np.array([[1.3], [3.2], [0.55]], np.float32)
SWAY = np.array([[0.8], [0.8], [1.0]], np.float32)
FIDGET = 0.06 * np.array([[1.15], [1.4], [0.75]], np.float32)
SPEECH_FIDGET = np.array([[1.1], [1.8], [0.7]], np.float32)
"""The degrees of yaw, pitch and roll in each kind of motion, set on filmed speakers."""
LINE_SPREAD, AXIS_SPREAD = 0.65, np.array([[0.45], [0.15], [0.2]], np.float32)
"""How the logarithm of the motion's size varies between lines: for all axes together, and for each."""
LARGEST_SPREAD = 0.45
"""The upper limit of that random part. More would not suit a calm line, so only effort and styles give it."""
SPEECH_GAIN = np.array([[0.14], [0.02], [-0.15]], np.float32)
"""What speaking adds to the logarithm of the motion's size."""
LEAN = 0.35
"""The most degrees of roll, either way, that go with a degree of yaw."""
EFFORT_GAIN, BEAT_EFFORT_GAIN = 0.25, np.array([[0.1], [0.6], [0.3]], np.float32)
"""What a unit of effort adds to the same, and what more for beats: a shouter nods."""
FACING = np.array([[0.75], [0], [0.3]], np.float32)
"""What a unit of effort above calm takes from it for the posture: a shouter faces the listener."""


def idle_head(prosody: Prosody, noise: IdleNoise, habits: Habits, glances: np.ndarray) -> np.ndarray:
    """Generate (3, T) yaw, pitch and roll in degrees. The head follows the eyes' (2, T) `glances` part of the way."""
    levels = noise.level("head size", 4)
    own = np.array([[habits.yaw], [habits.pitch], [habits.roll]], np.float32)
    effort = np.clip(prosody.effort, -1, 1.2)
    spread = LINE_SPREAD * levels[0] + AXIS_SPREAD * levels[1:]
    spread = np.minimum(spread, LARGEST_SPREAD * np.tanh(np.abs(spread) / LARGEST_SPREAD))
    size = own * np.exp(spread + SPEECH_GAIN * prosody.engaged + EFFORT_GAIN * effort)
    # A speaker's head moves in bursts, on all axes at once, and tilts as it turns.
    burst, lean = 1 + 0.8 * np.tanh(noise.drift("head burst", 0.5)[0]), noise.level("head lean")[0]
    angles = _limited(size * _posture(prosody, noise, burst), np.sqrt(own) * WIDEST_POSTURE)
    angles *= np.exp(-FACING * np.maximum(effort, 0))
    beats = habits.beats * np.exp(BEAT_EFFORT_GAIN * effort) * _beats(prosody, noise, burst)
    angles += _limited(size * beats, np.sqrt(own) * WIDEST_BEAT)
    angles[2] += LEAN * habits.roll / max(habits.yaw, 0.25) * prosody.engaged * np.tanh(2 * lean) * angles[0]
    angles[1] += 0.3 * habits.pitch * blurred(prosody.intonation, 0.14)
    # The eyes arrive first.
    angles[:2] += 0.3 * blurred(delayed(glances, 0.24), 0.36)
    return angles


def _limited(angles: np.ndarray, widest: np.ndarray) -> np.ndarray:
    return widest * np.tanh(angles / widest)


def _posture(prosody: Prosody, noise: IdleNoise, burst: np.ndarray) -> np.ndarray:
    """Turn the head on accents and as phrases begin, and now and then in silence. Most turns are small."""
    starts = np.maximum(prosody.edges, 0) / 8
    cues = 0.85 * burst * prosody.accents + starts + 0.7 * (1 - prosody.engaged) * noise.impulses("shift", 0.6)
    ways = noise.drift("turn", 0.4, 3 * len(TURNS)).reshape(len(TURNS), 3, -1)
    # A speaker holds a posture through most accents, and now and then turns far.
    ways *= cues * np.minimum(np.abs(ways), 2) * (1 + prosody.engaged * (1.2 * smoothstep(np.abs(ways) - 1.3) - 0.55))
    turns = sum(np.array([plateaus(way, *times) for way in axes]) for axes, times in zip(ways, TURNS, strict=True))
    angles = TURN * turns + SWAY * (0.5 + 0.5 * prosody.engaged) * noise.drift("sway", 1.3, 3)
    # The chin rises with the breath before a phrase, and sinks as the phrase goes on.
    angles[1] += 1.2 * pulses(starts, 0.5, 1.2)
    return angles


def _beats(prosody: Prosody, noise: IdleNoise, burst: np.ndarray) -> np.ndarray:
    """Move the head out and back on accents, most often in a nod, and a little all through a phrase."""
    ways = (noise.drift("beat", 0.3, 3) - np.array([[0], [0.8], [0]], np.float32)) * (burst * prosody.accents)
    angles = BEAT * np.array([pulses(way, 0.18, 0.28) for way in ways])
    fidget = noise.drift("fidget", 0.2, 3) + 0.3 * noise.drift("tremor", 0.08, 3)
    return angles + (FIDGET + SPEECH_FIDGET * burst * prosody.voice) * fidget


def direct_head(frames: Frames, mix: EmotionMix) -> np.ndarray:
    """Apply the direction to the head. Return the (3, T) change from its idle motion, in degrees."""
    idle, own = frames.rows[ANGLES], frames.setting("head_motion")
    angles = idle * (own * mix.factor("head_motion"))
    for angle, name in zip(angles, ("head_yaw", "head_pitch", "head_roll"), strict=True):
        angle += frames.setting(name) + np.minimum(own, 1) * mix.offset(name)
    angles[1] += np.minimum(own, 1) * 1.5 * mix.breath
    for gesture, span in frames.during(frames.direction.gestures):
        progress = (frames.times[span] - gesture.start) / (gesture.end - gesture.start)
        angles[:, span] += gesture.amount * gesture_angles(gesture.kind, progress)
    frames.rows[ANGLES] = angles
    return angles - idle


def gesture_angles(kind: str, progress: np.ndarray) -> np.ndarray:
    """Compute a gesture's (3, T) yaw, pitch and roll in degrees, for `progress` in 0..1. It starts and ends at rest."""
    held = smoothstep(progress / 0.28) * smoothstep((1 - progress) / 0.36)
    match kind:
        case "nod":
            return np.outer((0, -10, 0), np.sin(2 * np.pi * progress) ** 2 * (1.2 - 0.8 * progress))
        case "shake":
            return np.outer((11, 0, -1.5), np.sin(5 * np.pi * progress) * held * (1.2 - 0.6 * progress))
        case "tilt":
            return np.outer((2, 1, 12), held)
        case "turn":
            # A head dips as it turns.
            return np.outer((28, 0, -2), held) + np.outer((0, -8, 0), held * (1 - held))
        case _:
            side = smoothstep(progress / 0.2) - 2 * smoothstep((progress - 0.34) / 0.28) + smoothstep(5 * progress - 4)
            return np.outer((22, 0, -2), side) + np.outer((0, 3, 0), side**2)
