"""Sampling a line of any length in pieces, on all cores."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...layers.noise import SeededNoise
from ...progress import Progress
from ..draw import Draw
from ..frames import WINDOW, near_speech, windows
from ..parallel import parallel_map
from ..phones import PHONES
from ..speech_model import Held
from .sampler import sample
from .steps import checked_steps

SHORTEST_PIECE, LONGEST_PIECE = 300, 1000
"""Frames in one core's piece. A shorter piece would be mostly context, and a longer one would not fit its cache."""

Piece = tuple[slice, tuple[slice, slice]]
"""A slice of the styles, and one of the `windows`."""

_first_steps = WeakIdKeyDictionary()
"""The cached first step for each conditioning tensor, with the network and styles that it is for. That step does not
depend on the seed, so the cache halves the work of a resample.
"""


class Denoising(NamedTuple):
    """What sampling needs of a `DiffusionModel`."""

    denoise: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    feasible: Callable[[Tensor], Tensor]
    open_vowels: Callable[[Tensor, Tensor], Tensor]
    reach: int
    to_weights: np.ndarray


def sample_weights(
    network: Denoising,
    conditioning: Tensor,
    subjects: Tensor,
    draw: Draw,
    seeded_noise: SeededNoise,
    progress: Progress,
    held: Held | None,
) -> np.ndarray:
    """Sample (S, T, SHAPES) weights for S styles. They fade to rest away from speech."""
    frames, steps, channels = conditioning.shape[1], checked_steps(draw.steps), len(network.to_weights)
    on_cpu, device = conditioning.is_cpu, conditioning.device
    longest = min(max(-(-len(subjects) * frames // 2), SHORTEST_PIECE), LONGEST_PIECE) if on_cpu else WINDOW
    groups = [slice(row, row + 1) for row in range(len(subjects))] if on_cpu else [slice(None)]
    pieces, done = list(product(groups, windows(frames, longest, network.reach))), 0

    def noise(step: int) -> Tensor:
        if step == 0:  # The network ignores pure noise.
            return conditioning.new_zeros(len(subjects), frames, channels)
        return torch.from_numpy(seeded_noise.normal(f"step {step}", frames, channels))[None].to(device)

    def denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        @torch.inference_mode()
        def clean(piece: Piece) -> None:
            group, (span, kept) = piece
            shared = conditioning[:, span].expand(len(subjects[group]), -1, -1)
            part = network.denoise(noisy[group, span], signal, shared, subjects[group, None])
            motion[group, span][:, kept] = network.feasible(part[:, kept])

        nonlocal done
        motion = torch.empty_like(noisy)
        for _ in parallel_map(clean, pieces, device):
            progress("Generating", done / len(pieces) / steps)
            done += 1
        return motion

    def recall_or_denoise(noisy: Tensor, signal: Tensor) -> Tensor:
        nonlocal done
        if done:
            return denoise(noisy, signal)
        asked, motion = _first_steps.get(conditioning, (None, None))
        if asked != (wanted := (network.denoise, subjects.tolist())):
            _first_steps[conditioning] = wanted, (motion := denoise(noisy, signal))
        done = len(pieces)
        return motion

    if held:
        held = held._replace(motion=held.motion @ torch.from_numpy(np.linalg.pinv(network.to_weights)))
    motion = sample(recall_or_denoise, noise, steps, draw.variation, held)
    to_weights = torch.from_numpy(network.to_weights).to(motion)
    weights = np.empty((len(subjects), frames, to_weights.shape[1]), np.float32)
    (speaking,) = parallel_map(near_speech, [conditioning[..., : len(PHONES)]], device)

    def finish(piece: Piece) -> None:
        group, (span, kept) = piece
        spoken = (
            network.open_vowels(network.feasible(motion[group, span]), conditioning[:, span]) * speaking[:, span, None]
        )
        weights[group, span][:, kept] = (spoken[:, kept] @ to_weights).clamp(max=1).cpu()

    list(parallel_map(finish, pieces, device))
    return weights
