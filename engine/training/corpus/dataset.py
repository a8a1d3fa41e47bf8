"""The labelled training set, memory-mapped, and random excerpts from it. Labels are for every tick of 10 ms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from ...models.diffusion.motion import MOTION
from ...models.frames import HOP, averaged, widened
from ...models.phones import PHONES
from ..augmentation.random import bernoulli, log_uniform
from .phones import ALIGNER_RATE
from .store import Entry, Store

TICK = SAMPLE_RATE // ALIGNER_RATE
TICKS = HOP // TICK
"""The ticks in a frame."""
UNKNOWN = -1
FAST, FASTEST = 1.25, 1.6
"""The largest speed factors for an excerpt: to imitate another speaker, and a cartoon voice."""
RELAXING = 8
"""Half the ticks that the mouth takes to come to rest after a cut. It is still speaking until the cut."""
RECORD = np.dtype(
    [
        ("phone", "i1"),
        ("onset", "?"),
        ("probabilities", "f2", len(PHONES)),
        ("motion", "f2", len(MOTION)),
        ("effort", "f2"),
        ("tracked", "f2", len(MOTION)),
    ]
)
"""A tick's labels on disk."""
ANNOTATIONS = "annotations.npy"
"""The store's file of records that hold only the aligned English and the tracked motion."""


def ticks_of(entry: Entry) -> slice:
    return slice(TICKS * entry.first, TICKS * (entry.first + entry.frames))


def at_ticks(frames: np.ndarray, axis: int = 0) -> np.ndarray:
    """Interpolate values of frames to the ticks."""
    doubled = frames.repeat(TICKS, axis)
    return (doubled + doubled.take(np.arange(doubled.shape[axis]) + 1, axis, mode="clip")) / 2


@dataclass(frozen=True)
class Labels:
    """Training targets, each (B, T) or (B, T, C)."""

    phone: Tensor
    """Its index in `PHONES` by forced alignment, or `UNKNOWN`."""
    segment: Tensor
    """A number that changes from one aligned phone to the next."""
    probabilities: Tensor
    """The teacher's probability of each phone."""
    motion: Tensor
    """The motion in calm speech at the default style's size: tracked where there is footage, or else the teacher's."""
    effort: Tensor

    def __getitem__(self, index: Tensor | tuple) -> Self:
        return type(self)(**{name: label[index] for name, label in vars(self).items()})

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(torch.cat, zip(vars(self).values(), vars(other).values(), strict=True)))

    def where(self, kept: Tensor, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(own.where(kept if own.ndim == 2 else kept[..., None], theirs) for own, theirs in pairs))

    def by_frame(self) -> Self:
        return self[:, ::TICKS]

    def silenced(self, audible: Tensor) -> Self:
        silence = torch.arange(len(PHONES)) == PHONES.index("SIL")
        return replace(
            self,
            phone=self.phone.where(audible, PHONES.index("SIL")),
            probabilities=self.probabilities.where(audible[..., None], silence),
            motion=self.motion * averaged(widened(audible.float(), RELAXING), RELAXING)[..., None],
            effort=self.effort * audible,
        )

    def targets(self) -> Tensor:
        """Mix the aligned phones with the teacher's probabilities, which say what else the sound resembles."""
        aligned = self.phone[..., None] == torch.arange(len(PHONES))
        return torch.lerp(self.probabilities, aligned.float(), 0.6 * (self.phone != UNKNOWN)[..., None])


@dataclass(frozen=True, eq=False)
class Dataset:
    store: Store
    records: np.ndarray
    """A `RECORD` for each tick of the store."""

    @cached_property
    def groups(self) -> dict[str, tuple[int, int]]:
        """The first tick and the length of each subject or corpus."""
        groups: dict[str, tuple[int, int]] = {}
        for entry in self.store.entries:
            first, length = groups.get(entry.group, (TICKS * entry.first, 0))
            groups[entry.group] = first, length + TICKS * entry.frames
        return groups

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        """The sound and labels by tick: views of the files on a CPU, and copies on a GPU, which else would wait."""
        arrays = {name: self.records[name] for name in ("phone", "onset", "probabilities", "motion", "effort")}
        arrays["sound"] = self.store.sound.reshape(-1, TICK)
        return {name: torch.from_numpy(array).to(torch.get_default_device()) for name, array in arrays.items()}

    def records_of(self, group: str) -> np.ndarray:
        first, length = self.groups[group]
        return self.records[first : first + length]

    def excerpts(self, shares: Mapping[str, float], count: int, ticks: int) -> "Excerpts":
        """Draw excerpts from the groups by their shares. Most are sped up or slowed down, to imitate other speakers."""
        bounds = np.cumsum(list(shares.values()), dtype=np.float32)
        groups = torch.bucketize(torch.rand(count), on_device(bounds[:-1] / bounds[-1]))
        first, length = on_device(np.array([self.groups[name] for name in shares]))[groups].T[..., None]
        speed = log_uniform(1 / FAST, FAST, count, 1).where(bernoulli(0.55, count, 1), 1)
        speed = log_uniform(FAST, FASTEST, count, 1).where(bernoulli(0.05, count, 1), speed)
        return Excerpts(self, first, length, torch.randint(2**62, (count, 1)) % length, speed, ticks)

    def phone_poses(self) -> Tensor:
        """Return the (PHONES, MOTION) mean motion of each phone."""
        sample = self.records[:: len(self.records) // 200_000 + 1]
        weights = sample["probabilities"].astype(np.float32).T ** 2
        return on_device(weights @ sample["motion"] / (weights.sum(1, keepdims=True) + 1e-6))

    def labels(self, ticks: Tensor) -> Labels:
        """Read the labels of (B, T) ticks, each row in rising order."""
        before, onsets = torch.cat([ticks[:, :1], ticks[:, :-1]], 1), self.tensors["onset"]
        # An excerpt that is played fast skips ticks, and one that is played slowly repeats them.
        onset = (onsets[ticks] | onsets[ticks.minimum(before + 1)]) & (ticks != before)
        values = (self.tensors[name][ticks].float() for name in ("probabilities", "motion", "effort"))
        return Labels(self.tensors["phone"][ticks].long(), onset.cumsum(1), *values)


class Excerpts(NamedTuple):
    """Excerpts that each start some ticks into their group, and wrap around at its end. Tensors are (B, 1)."""

    dataset: Dataset
    first: Tensor
    length: Tensor
    start: Tensor
    speed: Tensor
    ticks: int

    def place(self, along: Tensor) -> Tensor:
        """Return the ticks of the store that lie some whole ticks after each excerpt's start."""
        return self.first + (self.start + along) % self.length

    def labels(self) -> Labels:
        return self.dataset.labels(self.place((self.speed * torch.arange(self.ticks)).round().long()))

    def sound(self) -> Tensor:
        """Return (B, ticks * TICK) samples."""
        played = self.dataset.tensors["sound"][self.place(torch.arange(int(self.ticks * FASTEST) + 2))].flatten(1)
        along = self.speed * torch.arange(self.ticks * TICK)
        before = along.long()
        return torch.lerp(played.gather(1, before).float(), played[:, 1:].gather(1, before).float(), along.frac())


def on_device(array: np.ndarray) -> Tensor:
    """Copy to the default device, without waiting for a GPU."""
    tensor, device = torch.from_numpy(np.ascontiguousarray(array)), torch.get_default_device()
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)
