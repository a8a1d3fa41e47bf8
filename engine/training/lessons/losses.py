"""What makes motion wrong: distance from a target, and lips that miss what a phone needs of them."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...face import reference
from ...models.diffusion.network import motion_to_weights
from ...models.networks import AnyNetwork
from ..corpus.phones import CLOSED, LIP_TO_TEETH, ROUNDED, SPREAD, TONGUE_TO_TEETH, VOWELS, is_among
from ..corpus.tape import UNKNOWN, Labels

COSTS = {
    "closed": 13.0,
    "teeth": 1.6,
    "open": 0.6,
    "parted": 3.0,
    "tongue": 1.0,
    "rounded": 0.6,
    "spread": 0.6,
    "crossed": 1.0,
    "jerk": 0.015,
}
"""Of a millimetre missed, against one frame's squared distance from its target."""


class Lips:
    """Measures the model's motion on the reference face, in millimetres. `to_weights` leads from it to the shapes."""

    def __init__(self, to_weights: np.ndarray | None = None) -> None:
        to_weights = motion_to_weights() if to_weights is None else to_weights
        terms = reference.gap_terms(), reference.width_terms()
        self.resting_gap = float(terms[0][0])
        self.effects = torch.stack([torch.tensor(to_weights @ term[1:]) for term in terms], 1)

    def distance(self, motion: Tensor, target: Tensor) -> Tensor:
        return torch.add(*self.errors(motion, target))

    def errors(self, motion: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """For each frame: the squared error in position and in speed, with the gap and the width counting extra."""
        error = motion - target
        gap, width = (error @ self.effects).split(1, 2)
        error = torch.cat([error / error.shape[2] ** 0.5, gap / 3, width / 3], 2)
        return error.square().sum(2), 2 * error.diff(dim=1, prepend=error[:, :1]).square().sum(2)

    def contact(self, network: AnyNetwork, motion: Tensor, labels: Labels) -> dict[str, Tensor]:
        """Only limits are set, so that when and how the lips get there is still learned from the film."""
        # What is measured is the motion as it will be played, but a weight that is out of range can still learn.
        moved = (motion + (network.feasible(motion) - motion).detach()) @ self.effects
        gap, width = moved[..., 0] + self.resting_gap, moved[..., 1]
        # A stop's lips are shut before it is heard.
        early_gap = torch.minimum(gap, torch.cat([gap[:, :1], gap[:, :-1]], 1))
        phone = functional.pad(labels.utterance.diff(dim=1) != 0, (1, 0)).cumsum(1)

        def least(curve: Tensor, names: tuple[str, ...], otherwise: float) -> Tensor:
            """The curve's least value in each spoken phone of some names."""
            start = torch.full_like(curve, otherwise)
            chosen = curve.where(is_among(labels.phone, names), otherwise)
            return start.scatter_reduce(1, phone, chosen, "amin", include_self=False)

        teeth = least(early_gap, LIP_TO_TEETH, 2.4)
        missed = {
            "closed": least(early_gap, CLOSED, 0) - 0.8,
            "teeth": (teeth - 2.4).abs() - 0.6,
            "open": (8 - gap) * labels.wide_open,
            "parted": 4.5 + least(-gap, VOWELS, -4.5),
            "tongue": (3.8 - gap) * is_among(labels.phone, TONGUE_TO_TEETH),
            "rounded": least(width, ROUNDED, -6.5) + 6.5,
            "spread": -1.5 - least(width, SPREAD, 0),
            "crossed": 0.2 - gap,
            "jerk": moved.diff(2, dim=1).square().sum(2),
        }
        return {name: COSTS[name] * amount.relu().mean() for name, amount in missed.items()}


def with_guesses(labels: Labels, phones: Tensor) -> Labels:
    """Unaligned speech takes the teacher's phones wherever it is sure of them."""
    certainty, guess = phones.max(2)
    guess = guess.where(certainty > 0.75, UNKNOWN)
    aligned = labels.phone != UNKNOWN
    return replace(labels, phone=labels.phone.where(aligned, guess), utterance=labels.utterance.where(aligned, guess))
