"""Fitting ARKit's channels to a face of any topology, from how it moves when each channel should."""

import numpy as np
from scipy.ndimage import median_filter

from ...face.reference import gap_terms
from ...models.diffusion.motion import motion_to_weights
from .lines import FURTHER

ROUNDS, SWEEPS = 12, 6
GUIDE_PENALTY, SHRINKAGE = 0.01, 0.002
"""Penalties, relative to the residual motion: on a channel's distance from its guide, and on a large shape."""
GAP_WEIGHT = 0.2
MOST_FRAMES = 20_000
BLINK, BROW_RAISE = 0.008, 0.008
"""Metres that a lid drops, and that a brow lifts at full weight."""
MOVING_VERTICES = 200


def factorise(
    amounts: np.ndarray, guide: np.ndarray, learned: np.ndarray, gaps: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Factorise (T, K) component amounts into (T, SHAPES) weights near `guide` and a (SHAPES, K) mapping.

    The two are solved alternately, on the frames in the mask `learned`. `gaps` is how far each component parts the
    lips, if they were found. A weight then parts them as it does on the reference face, as lip contact expects.
    """
    to_weights = motion_to_weights((*FURTHER, "eyeBlink"))
    guide = guide @ np.linalg.pinv(to_weights)
    moving = guide[learned].std(0) > 0.02
    moving[:2] = True
    to_weights, guide = to_weights[moving], guide[:, moving].astype(np.float64)
    size, fullest = np.sqrt(np.square(amounts[learned]).sum(1).mean()), 1 / to_weights.max(1)
    some = np.flatnonzero(learned)[:: learned.sum() // MOST_FRAMES + 1]
    # Errors are measured against the size of the motion, and once more in the gap.
    measure = np.c_[np.eye(amounts.shape[1]) / size, np.zeros(amounts.shape[1]) if gaps is None else GAP_WEIGHT * gaps]
    motion, ridge = guide[some], SHRINKAGE * len(some) * np.eye(len(to_weights))
    for _ in range(ROUNDS):
        basis = np.linalg.solve(motion.T @ motion + ridge, motion.T @ amounts[some])
        if gaps is not None:
            opening = opening_of(amounts[some], amounts[some] @ gaps)
            basis += np.outer(to_weights @ gap_terms()[1:] - basis @ gaps, opening)
        motion = nearest_motion(amounts[some] @ measure, basis @ measure, guide[some], fullest)
    weights = nearest_motion(amounts @ measure, basis @ measure, guide, fullest) @ to_weights
    return weights.astype(np.float32), np.linalg.pinv(to_weights) @ basis * to_weights.any(0)[:, None]


def opening_of(amounts: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """Regress the components' amounts on the gap, per millimetre."""
    gap = gap - gap.mean()
    return gap @ amounts / (gap @ gap + 1e-9)


def nearest_motion(amounts: np.ndarray, basis: np.ndarray, guide: np.ndarray, fullest: np.ndarray) -> np.ndarray:
    """Solve least squares within a model's limits, by coordinate descent on all frames at once."""
    gram = basis @ basis.T + GUIDE_PENALTY * np.eye(len(basis))
    wanted = basis @ amounts.T + GUIDE_PENALTY * guide.T
    motion = np.linalg.solve(gram, wanted).clip(0)
    for channel in SWEEPS * list(range(len(gram))):
        free = motion[channel] + (wanted[channel] - gram[channel] @ motion) / gram[channel, channel]
        # The second, mouthClose, goes no further than the jaw.
        motion[channel] = free.clip(0, motion[0] if channel == 1 else fullest[channel])
    return motion.T


def upper_face_guess(amounts: np.ndarray, rises: np.ndarray) -> dict[str, np.ndarray]:
    """Guess the upper face, which audio says little about: quick drops are blinks, and the rest is brows.

    `rises` is the (K, V) vertical offset of each component.
    """
    if not rises.size:
        return dict.fromkeys(("eyeBlink", "browInnerUp", "browOuterUp", "browDown"), np.zeros(len(amounts)))

    def most_moving(amounts: np.ndarray) -> np.ndarray:
        variances = np.einsum("kv,kv->v", np.atleast_2d(np.cov(amounts.T)) @ rises, rises)
        return amounts @ rises[:, np.argsort(-variances)[:MOVING_VERTICES]]

    slow = median_filter(amounts, (25, 1))
    blink, lift = -most_moving(amounts - slow).min(1) / BLINK, most_moving(slow).mean(1) / BROW_RAISE
    blink = np.interp(blink, (0.25, 1), (0, 1))
    return {
        "eyeBlink": blink,
        "browInnerUp": lift.clip(0, 1),
        "browOuterUp": lift.clip(0, 1),
        "browDown": (-lift).clip(0, 1),
    }
