"""The eight styles, as changes to calm motion. Their poses are fitted to the filmed subjects, and then exaggerated."""

from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import functional

from ...models.description import Style
from ...models.phones import PHONES_TO_VISEMES
from ..corpus.dataset import Dataset, on_device
from ..corpus.sources import SUBJECTS
from ..teacher.motion import WIDTH_CHANNELS


class Manner(NamedTuple):
    """The designed part of a style."""

    description: str
    jaw: float = 1
    """The size of the opening."""
    lips: float = 1
    """The size of rounding and spreading."""
    crispness: float = 0
    """Above 0 each sound is overshot, and below 0 the sounds run together."""
    contrast: float = 1
    """How much of its subject's own poses it has."""


MANNERS = {
    "natural": Manner("Even and clear, with a supple jaw."),
    "crisp": Manner("Quick and exact, with lips pushed forward.", 1.12, 2, 1.5, 1.2),
    "lively": Manner("Lifted corners, and open vowels that stand out.", 1.2, 1, 0.3, 1.1),
    "relaxed": Manner("An easy jaw, and corners that stay put.", 0.95, 0.15, -1.2, 1.5),
    "loose": Manner("Lips well apart on nearly every sound.", 1.45, 0.7, -0.3),
    "reserved": Manner("Lips that barely part.", 0.56, 0.45, 0, 1.2),
    "broad": Manner("Wide and toothy: the largest of them.", 1.2, 1.2, 0, 0.95),
    "neat": Manner("A small jaw, with the lips doing the work.", 0.72, 1.65, 0.4, 1.1),
}
"""In the order of `SUBJECTS`."""
STYLES = tuple(Style(name, manner.description) for name, manner in MANNERS.items())
PRIOR = 40
"""The ticks of a viseme that it takes to move a subject's pose for it halfway from their mean difference."""


class Styles:
    def __init__(self, dataset: Dataset) -> None:
        jaw, lips, crispness, contrast = np.array([manner[1:] for manner in MANNERS.values()], np.float32).T
        self.size = on_device(np.where(WIDTH_CHANNELS, lips[:, None], jaw[:, None]))
        self.lips, self.crispness = on_device(lips), on_device(crispness)
        self.poses = on_device(contrast[:, None, None] * pose_differences(dataset))
        self.to_visemes = on_device(PHONES_TO_VISEMES)

    def __call__(self, motion: Tensor, phones: Tensor, style: Tensor) -> Tensor:
        """Restyle (B, T, MOTION) motion, given its (B, T, PHONES) probabilities and the (B,) styles."""
        motion = motion + self.crispness[style, None, None] * (motion - blurred(motion, 3))
        return (motion + blurred(phones @ self.to_visemes, 2) @ self.poses[style]) * self.size[style, None]


def pose_differences(dataset: Dataset) -> np.ndarray:
    """Return (SUBJECTS, VISEMES, MOTION): each subject's mean pose, less the first one's."""
    sums, counts = [], []
    for subject in SUBJECTS:
        records = dataset.records_of(subject)
        visemes = records["probabilities"].astype(np.float32) @ PHONES_TO_VISEMES
        sums.append(visemes.T @ records["tracked"].astype(np.float32))
        counts.append(visemes.sum(0)[:, None] + 1e-3)
    total, count = np.array(sums), np.array(counts)
    difference = total - count * (total[0] / count[0])
    overall = difference[:, 1:].sum(1, keepdims=True) / count[:, 1:].sum(1, keepdims=True)
    return (difference + PRIOR * overall) / (count + PRIOR)


def blurred(curves: Tensor, frames: int) -> Tensor:
    """Average (B, T, C) over some frames each way."""
    return functional.avg_pool1d(curves.mT, 2 * frames + 1, 1, frames, count_include_pad=False).mT
