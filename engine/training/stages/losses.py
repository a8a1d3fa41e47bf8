"""What makes motion wrong: distance from a target, and lips that miss what a phone needs of them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...face import reference
from ...models.diffusion.motion import lip_effects
from ...models.phones import VOWELS
from ...models.speech_model import SpeechModel
from ..corpus.phones import CLOSED, LINGUAL, LIP_TO_TEETH, OPEN, ROUNDED, SPREAD, is_among

COSTS = {
    "closed": 130.0,
    "wrongly closed": 10.0,
    "teeth": 1.0,
    "open": 0.5,
    "parted": 8.0,
    "rounded": 1.2,
    "spread": 0.4,
    "crossed": 1.0,
    "jerk": 0.01,
}
"""Of a millimetre missed, against one frame's squared distance from its target."""
SURE = 0.75
"""The probability from which the teacher's phone stands in for an aligned one."""


class LipLoss:
    """Measures a model's motion on the reference face, in millimetres. `to_weights` leads from it to the shapes."""

    def __init__(self, to_weights: np.ndarray | None = None) -> None:
        self.resting_gap, self.effects = float(reference.gap_terms()[0]), torch.tensor(lip_effects(to_weights))

    def distance(self, motion: Tensor, target: Tensor) -> Tensor:
        return torch.add(*self.errors(motion, target))

    def errors(self, motion: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return (B, T) squared errors in position and in speed, with the gap and the width counting extra."""
        error = motion - target
        gap, width = (error @ self.effects).split(1, 2)
        error = torch.cat([error / error.shape[2] ** 0.5, gap / 3, width / 3], 2)
        return error.square().sum(2), 2 * error.diff(dim=1, prepend=error[:, :1]).square().sum(2)

    def contact(
        self, model: SpeechModel, motion: Tensor, phone: Tensor, segment: Tensor, lip_size: Tensor | float = 1
    ) -> dict[str, Tensor]:
        """Set limits only, so that when and how the lips get there is still learned from the film.

        `lip_size` scales the limits on the width.
        """
        # What is measured is the motion as it will be played, but a weight that is out of range can still learn.
        moved = (motion + (model.feasible(motion) - motion).detach()) @ self.effects
        gap, width = moved[..., 0] + self.resting_gap, moved[..., 1] / lip_size
        # A stop's lips are shut before it is heard.
        early_gap = torch.minimum(gap, torch.cat([gap[:, :1], gap[:, :-1]], 1))
        number = functional.pad((segment.diff(dim=1) != 0) | (phone.diff(dim=1) != 0), (1, 0)).cumsum(1)
        whole = (number > 0) & (number < number[:, -1:])
        labial = is_among(phone, (*CLOSED, *LIP_TO_TEETH, "SIL")) | (phone < 0)
        clear = functional.max_pool1d(labial.float(), 7, 1, 3) == 0

        def least(curve: Tensor, chosen: Tensor, otherwise: float) -> Tensor:
            """Return the curve's least value in each phone, among the chosen frames."""
            start = torch.full_like(curve, otherwise)
            return start.scatter_reduce(
                1, number, curve.where(chosen, torch.inf), "amin", include_self=False
            ).nan_to_num(posinf=otherwise)

        def among(names: tuple[str, ...]) -> Tensor:
            return is_among(phone, names) & whole

        missed = {
            "closed": least(early_gap, among(CLOSED), 0) - 0.9,
            "wrongly closed": 3 - least(gap, among(LINGUAL) & clear, 3),
            "teeth": (least(early_gap, among(LIP_TO_TEETH), 2.6) - 2.6).abs() - 0.6,
            "open": (6.5 - gap) * (functional.max_pool1d((~is_among(phone, OPEN)).float(), 3, 1, 1) == 0),
            "parted": 4 + least(-gap, among(VOWELS), -4),
            "rounded": least(width, among(ROUNDED), -4.5) + 4.5,
            "spread": -1.5 - least(width, among(SPREAD), 0),
            "crossed": 0.2 - gap,
            "jerk": moved.diff(2, dim=1).square().sum(2),
        }
        return {name: COSTS[name] * amount.relu().mean() for name, amount in missed.items()}


def with_guesses(phone: Tensor, probabilities: Tensor) -> Tensor:
    """Fill in unaligned phones, which are below 0, wherever the probabilities are sure of one."""
    certainty, guess = probabilities.max(2)
    return guess.where((phone < 0) & (certainty > SURE), phone)
