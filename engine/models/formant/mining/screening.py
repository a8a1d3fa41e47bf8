"""Screening states: each must close and open the mouth on a known line, and must not twitch on a new one."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from .....assets import SAMPLE_LINE
from ....audio import SAMPLE_RATE
from ....audio.recording import load_recording
from ....errors import LipwrightError
from ....face import reference
from ....progress import Progress, silently
from ...frames import FRAME_RATE
from ...speech import Speech, encode_recording
from ..autocorrelation import Autocorrelation
from ..model import FormantModel

Verdict = Literal["kept", "never closes", "never opens", "twitches"]

SHUT, OPEN = 2.0, 6.0
"""The millimetres that a mouth must reach where the calm state's is tightest, and where it is widest."""
TWITCH = 1.4
"""The peak acceleration that counts as a twitch, as a multiple of the calm state's."""
SEARCHED, TRIED, LEAST_SPEECH = 120, 12, 1
"""Seconds: of a recording, in which speech is looked for; of the excerpt that is tried; and of speech needed in it."""


@dataclass(frozen=True, eq=False)
class Findings:
    """The results for each state. State 0 is the calm one, which the others are compared with."""

    gaps: np.ndarray
    """(states, T) lip gaps on the known line, in millimetres."""
    looks: np.ndarray
    """(states, SHAPES) mean weights during speech."""
    verdicts: tuple[Verdict, ...]

    @property
    def kept(self) -> list[int]:
        return [number for number, verdict in enumerate(self.verdicts) if verdict == "kept"]


def mine(network: FormantModel, audio: Path, progress: Progress = silently) -> Findings:
    """Screen every state on the shipped sample line and on the new line in `audio`."""
    known, new = (spoken_part(network, path, progress) for path in (SAMPLE_LINE, audio))
    speaking, gaps, accelerations, looks = known.phones[:, 0] < 0.5, [], [], []
    for number, state in enumerate(network.states):
        progress("Trying the states", number / len(network.states))
        on_known, on_new = (network.faces(speech.conditioning, state)[speech.inside] for speech in (known, new))
        gaps.append(reference.lip_gap(on_known))
        accelerations.append(jolt(on_new))
        looks.append(on_known[speaking].mean(0))
    relative = np.array(accelerations) / max(accelerations[0], 1e-6)
    verdicts = screen_states(np.array(gaps)[:, speaking], relative)
    if "kept" not in verdicts:
        raise LipwrightError(f"No state is usable, and even the calm one {verdicts[0]}: train the model for longer.")
    return Findings(np.array(gaps), np.array(looks), verdicts)


def screen_states(gaps: np.ndarray, accelerations: np.ndarray) -> tuple[Verdict, ...]:
    """Classify states by their (states, T) lip gaps and their peak accelerations relative to the calm state's.

    `gaps` must hold only spoken frames, since any mouth may stay open in a pause.
    """
    order = np.argsort(gaps[0])
    shut, wide = (np.median(gaps[:, frames], 1) for frames in (order[: len(order) // 12], order[-len(order) // 4 :]))
    faults: dict[Verdict, np.ndarray] = {
        "never closes": shut > SHUT,
        "never opens": wide < OPEN,
        "twitches": accelerations > TWITCH,
    }
    return tuple(next((name for name in faults if faults[name][state]), "kept") for state in range(len(gaps)))


def jolt(weights: np.ndarray) -> float:
    """Return the 99th percentile over frames of the largest acceleration of any point on the face."""
    change = np.diff(weights, 2, axis=0)
    peaks = [np.linalg.norm(reference.offsets(part, change), axis=2).max(1) for part in ("lips", "upper_face")]
    return float(np.quantile(np.maximum(*peaks), 0.99))


def spoken_part(network: FormantModel, path: Path, progress: Progress) -> Speech:
    samples = torch.from_numpy(load_recording(path, progress=progress).samples[: SEARCHED * SAMPLE_RATE])
    speech = encode_recording(
        network, Autocorrelation(samples.device), samples, Fraction(len(samples), SAMPLE_RATE), progress
    )
    frames = min(TRIED * FRAME_RATE, len(speech.phones))
    spoken = np.convolve(speech.phones[:, 0] < 0.5, np.ones(frames), "valid")
    if spoken.max() < LEAST_SPEECH * FRAME_RATE:
        raise LipwrightError(f"{path} has too little speech in its first two minutes to try the states on.")
    return speech.during(slice(int(spoken.argmax()), int(spoken.argmax()) + frames))
