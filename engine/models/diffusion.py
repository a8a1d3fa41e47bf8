"""From what a diffusion model heard, and a style, to the face."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..chance import Chance
from ..progress import Progress
from .cores import side_by_side
from .draw import Draw
from .frames import near_speech, windows
from .network import Network
from .phones import PHONES
from .sampler import Held, sample
from .speech import WINDOW
from .steps import checked_steps

SHORTEST_PIECE, LONGEST_PIECE = 300, 1000
"""Frames for one core. Fewer would be mostly context, and more would outgrow its cache."""


def diffuse(
    network: Network, heard: Tensor, styles: Tensor, draw: Draw, chance: Chance, progress: Progress, held: Held | None
) -> np.ndarray:
    """Styles by frames by `SHAPES`. `held` is in shapes too."""
    frames, steps = heard.shape[1], checked_steps(draw.steps)
    longest = min(max((frames + 1) // 2, SHORTEST_PIECE), LONGEST_PIECE) if heard.is_cpu else WINDOW
    pieces, done = list(windows(frames, longest, network.denoiser.reach + 1)), 0

    def noise(step: int) -> Tensor:
        if step == 0:  # The network does not look at pure noise.
            return heard.new_zeros(len(styles), frames, network.channels)
        return torch.from_numpy(chance.normal(f"step {step}", frames, network.channels))[None].to(heard.device)

    def denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        def clean(piece: tuple[slice, slice]) -> Tensor:
            span, kept = piece
            told = heard[:, span].expand(len(styles), -1, -1)
            return network.feasible(network.denoise(noisy[:, span], signal, told, styles[:, None])[:, kept])

        nonlocal done
        parts = []
        for part in side_by_side(clean, pieces, heard.device):
            progress("Performing", done / len(pieces) / steps)
            parts.append(part)
            done += 1
        return torch.cat(parts, 1)

    if held:
        held = held._replace(motion=held.motion @ torch.from_numpy(np.linalg.pinv(network.to_weights)))
    motion = network.feasible(sample(denoise, noise, steps, draw.variation, held))
    motion = motion * near_speech(heard[..., : len(PHONES)])[..., None]
    return np.minimum(motion.cpu().numpy() @ network.to_weights, 1)


def emote(network: Network, heard: Tensor, style: Tensor) -> dict[str, np.ndarray]:
    """What each learned emotion changes in the likeliest performance: frames by `SHAPES`. It lasts through silence."""
    frames, parts = heard.shape[1], []
    subjects = style + functional.pad(network.emotions.weight, (0, 0, 1, 0))
    for span, kept in windows(frames, WINDOW, network.denoiser.reach + 1):
        alike = heard[:, span].expand(len(subjects), -1, -1)
        motion = network.feasible(network.likeliest(alike, subjects[:, None]))
        parts.append((motion[1:, kept] - motion[0, kept]).cpu())
    return dict(zip(network.design.emotions, torch.cat(parts, 1).numpy() @ network.to_weights, strict=True))
