"""From what a diffusion model heard, and a style, to the face."""

from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.weak import WeakIdKeyDictionary

from ...chance import Chance
from ...progress import Progress
from ..cores import side_by_side
from ..draw import Draw
from ..frames import near_speech, windows
from ..phones import PHONES
from ..speech import WINDOW
from .network import Network
from .sampler import Held, sample
from .steps import checked_steps

SHORTEST_PIECE, LONGEST_PIECE = 300, 1000
"""Frames for one core. Fewer would be mostly context, and more would outgrow its cache."""

Piece = tuple[slice, tuple[slice, slice]]
"""Some styles, and one of the `windows`."""

_first_steps = WeakIdKeyDictionary()
"""For what was heard, while it is kept: the network and styles last asked for, and their first step. No seed has a say
in that step, so a resample does half the work."""


def diffuse(
    network: Network, heard: Tensor, styles: Tensor, draw: Draw, chance: Chance, progress: Progress, held: Held | None
) -> np.ndarray:
    """Styles by frames by `SHAPES`. `held` is in shapes too."""
    frames, steps = heard.shape[1], checked_steps(draw.steps)
    longest = min(max(-(-len(styles) * frames // 2), SHORTEST_PIECE), LONGEST_PIECE) if heard.is_cpu else WINDOW
    groups = [slice(row, row + 1) for row in range(len(styles))] if heard.is_cpu else [slice(None)]
    pieces, done = list(product(groups, windows(frames, longest, network.denoiser.reach + 1))), 0

    def noise(step: int) -> Tensor:
        if step == 0:  # The network does not look at pure noise.
            return heard.new_zeros(len(styles), frames, network.channels)
        return torch.from_numpy(chance.normal(f"step {step}", frames, network.channels))[None].to(heard.device)

    def denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        @torch.inference_mode()
        def clean(piece: Piece) -> None:
            group, (span, kept) = piece
            told = heard[:, span].expand(len(styles[group]), -1, -1)
            part = network.denoise(noisy[group, span], signal, told, styles[group, None])
            motion[group, span][:, kept] = network.feasible(part[:, kept])

        nonlocal done
        motion = torch.empty_like(noisy)
        for _ in side_by_side(clean, pieces, heard.device):
            progress("Performing", done / len(pieces) / steps)
            done += 1
        return motion

    def recall_or_denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        nonlocal done
        if done:
            return denoise(noisy, signal)
        asked, motion = _first_steps.get(heard, (None, None))
        if asked != (wanted := (network, styles.tolist())):
            _first_steps[heard] = wanted, (motion := denoise(noisy, signal))
        done = len(pieces)
        return motion

    if held:
        held = held._replace(motion=held.motion @ torch.from_numpy(np.linalg.pinv(network.to_weights)))
    motion = sample(recall_or_denoise, noise, steps, draw.variation, held)
    to_weights = torch.from_numpy(network.to_weights).to(motion)
    weights = np.empty((len(styles), frames, to_weights.shape[1]), np.float32)

    def wear(piece: Piece) -> None:
        group, (span, kept) = piece
        spoken = network.feasible(motion[group, span]) * near_speech(heard[:, span, : len(PHONES)])[..., None]
        weights[group, span][:, kept] = (spoken[:, kept] @ to_weights).clamp(max=1).cpu()

    list(side_by_side(wear, pieces, heard.device))
    return weights


def emote(network: Network, heard: Tensor, style: Tensor) -> dict[str, np.ndarray]:
    """What each learned emotion changes in the likeliest performance: frames by `SHAPES`. It lasts through silence."""
    frames, parts = heard.shape[1], []
    subjects = style + functional.pad(network.emotions.weight, (0, 0, 1, 0))
    for span, kept in windows(frames, WINDOW, network.denoiser.reach + 1):
        alike = heard[:, span].expand(len(subjects), -1, -1)
        motion = network.feasible(network.likeliest(alike, subjects[:, None]))
        parts.append((motion[1:, kept] - motion[0, kept]).cpu())
    return dict(zip(network.design.emotions, torch.cat(parts, 1).numpy() @ network.to_weights, strict=True))
