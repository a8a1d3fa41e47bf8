"""From what the formant model heard, and an emotional state, to the face."""

import numpy as np
import torch
from torch import Tensor

from ...chance import Chance
from ...progress import Progress, silently
from ..cores import side_by_side
from ..draw import Draw
from ..frames import FRAME_RATE, near_speech, windows
from ..phones import PHONES
from .autocorrelation import LAGS
from .network import COLUMNS, STATE, FormantNetwork

WINDOW = 10 * FRAME_RATE
DRIFT, DRIFT_FRAMES = 0.08, 30
"""The network leaves nothing to chance, so a seed moves the state: this far, and to a new place in this many frames."""


def regress(
    network: FormantNetwork, heard: Tensor, state: Tensor, draw: Draw, chance: Chance, progress: Progress
) -> np.ndarray:
    """Frames by `SHAPES`."""
    frames = heard.shape[1]
    knots = torch.from_numpy(chance.normal("state", frames // DRIFT_FRAMES + 2, STATE)).to(state)
    place = torch.arange(frames, device=state.device)[:, None] / DRIFT_FRAMES
    drift = torch.lerp(knots[place[:, 0].long()], knots[place[:, 0].long() + 1], place.frac())
    return faces(network, heard, state, DRIFT * draw.variation * drift, progress)


@torch.no_grad()
def faces(
    network: FormantNetwork, heard: Tensor, state: Tensor, drift: Tensor | float = 0, progress: Progress = silently
) -> np.ndarray:
    """Away from speech the face comes to rest, whatever noise or music makes of it."""
    frames, (phones, _, columns) = heard.shape[1], heard.tensor_split([len(PHONES), len(PHONES) + 1], 2)
    states, pieces = (state + drift).expand(1, frames, -1), list(windows(frames, WINDOW, network.reach))

    def face(piece: tuple[slice, slice]) -> Tensor:
        span, kept = piece
        return network.face(network.ensemble(columns[:, span], states[:, span]))[0, kept]

    parts: list[Tensor] = []
    for part in side_by_side(face, pieces, heard.device):
        progress("Performing", len(parts) / len(pieces))
        parts.append(part)
    weights = torch.lerp(resting(network, state[None]), torch.cat(parts), near_speech(phones).T)
    return network.feasible(weights).cpu().numpy()


def resting(network: FormantNetwork, states: Tensor) -> Tensor:
    """The face of each state in silence."""
    silence = network.formants(states.new_zeros(1, COLUMNS, LAGS)).expand(len(states), -1, -1)
    return network.feasible(network.face(network.articulate(silence, states[:, None]))[:, 0])
