"""From what a diffusion model heard, and a style, to the face."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..chance import Chance
from ..progress import Progress
from .draw import Draw
from .frames import near_speech, windows
from .network import Network
from .phones import PHONES
from .sampler import Held, sample
from .speech import WINDOW
from .steps import checked_steps


def diffuse(
    network: Network, heard: Tensor, style: Tensor, draw: Draw, chance: Chance, progress: Progress, held: Held | None
) -> np.ndarray:
    """Frames by `SHAPES`, which is also what `held` is in."""
    frames, steps = heard.shape[1], checked_steps(draw.steps)
    subject, done = style.expand(1, frames, -1), 0

    def noise(step: int) -> Tensor:
        return torch.from_numpy(chance.normal(f"step {step}", frames, network.channels))[None].to(heard.device)

    def denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        nonlocal done
        parts = []
        for span, kept in windows(frames, WINDOW, network.denoiser.reach + 1):
            progress("Performing", done / frames / steps)
            parts.append(network.denoise(noisy[:, span], signal, heard[:, span], subject[:, span])[:, kept])
            done += kept.stop - kept.start
        return network.feasible(torch.cat(parts, 1))

    if held:
        held = held._replace(motion=held.motion @ torch.from_numpy(np.linalg.pinv(network.to_weights)))
    motion = network.feasible(sample(denoise, noise, steps, draw.variation, held))
    motion = motion * near_speech(heard[..., : len(PHONES)])[..., None]
    return np.minimum(motion[0].cpu().numpy() @ network.to_weights, 1)


def emote(network: Network, heard: Tensor, style: Tensor, progress: Progress) -> dict[str, np.ndarray]:
    """What each learned emotion changes in the likeliest performance: frames by `SHAPES`. It lasts through silence."""
    frames, parts = heard.shape[1], []
    subjects = style + functional.pad(network.emotions.weight, (0, 0, 1, 0))
    for span, kept in windows(frames, WINDOW, network.denoiser.reach + 1):
        progress("Feeling", span.start / frames)
        alike = heard[:, span].expand(len(subjects), -1, -1)
        motion = network.feasible(network.likeliest(alike, subjects[:, None].expand(-1, alike.shape[1], -1)))
        parts.append((motion[1:, kept] - motion[0, kept]).cpu())
    return dict(zip(network.design.emotions, torch.cat(parts, 1).numpy() @ network.to_weights, strict=True))
