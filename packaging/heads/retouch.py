"""Corrections to the base mesh's lips, lids and brows. None changes the gap or the width of the lips."""

from dataclasses import replace

import numpy as np

from .surface import QuadSurface, blob, ramp

UP = np.array([0, 1, 0])
SEAL = 0.7
"""How much fuller each lip is made, where the base mesh leaves a slit that shows the teeth."""
CONTACT_RING, LID_RING = 4, 5
"""The loops on which the lips are measured and the lids meet."""


def retouched_lips(skin: QuadSurface, places: np.ndarray, rings: np.ndarray) -> QuadSurface:
    """Seal the lips and correct their shapes. `rings` counts loops outward from the inside of the mouth."""
    across, depth = abs(places[:, 0]), places[:, 2]
    off_contact = np.maximum(ramp(across, 0, 6), 0.4 * ramp(rings, CONTACT_RING, 2))
    rim = ramp(rings, 9, 4) * off_contact * ramp(depth, 133, 140) * np.where(rings > 0, 1, 0.5)
    points = skin.points + SEAL * rim[:, None] * skin.normals * UP

    # The base mesh's lips part in a wide diamond. Real ones stay together at the sides, and open in a round.
    drop = -skin.shapes["jawOpen"][:, 1]
    lips = blob(places, (0, 660.5, 152), (1e3, 13, 20)) * ramp(depth, 128, 140)
    apart = np.outer(lips * (1 - 2 * ramp(drop, 8, 20)), UP)
    shoulders = (ramp(across, 0, 8) * ramp(across, 19, 8))[:, None]
    flanks = (ramp(across, 5, 15) * ramp(across, 25, 17))[:, None]
    # Some of its shapes ride up, to bare teeth or gums that should stay covered.
    lowered = np.outer(blob(places, (0, 660.5, 154), (45, 22, 40)), -UP)
    corners = (ramp(across, 11, 18) * ramp(across, 28, 21))[:, None]
    # Lip contact guards only the middle, so the rounded shapes must not press the sides through each other.
    corrections = {
        "jawOpen": 1.6 * shoulders * apart,
        "mouthClose": -1.6 * shoulders * apart,
        "mouthFunnel": (1.3 * shoulders + 0.7 * corners) * apart + 1.2 * lowered,
        "mouthPucker": 0.25 * corners * apart + 1.2 * lowered,
        "mouthRollLower": -0.6 * flanks * apart,
        "mouthRollUpper": -0.6 * flanks * apart,
    }
    cheeks = ramp(rings, 14, 20)[:, None]
    for side in ("Left", "Right"):
        smile = skin.shapes[f"mouthSmile{side}"]
        uncreased = cheeks * (skin.smoothed(smile, 14) - smile)
        corrections[f"mouthSmile{side}"] = uncreased + 1.2 * lowered - 0.3 * flanks * apart
        corrections[f"mouthPress{side}"] = -0.7 * flanks * apart
    shapes = {name: offsets + corrections.get(name, 0) for name, offsets in skin.shapes.items()}
    return replace(skin, points=points, shapes=shapes)


def raised_inner_brows(skin: QuadSurface, places: np.ndarray) -> QuadSurface:
    """Strengthen browInnerUp.

    The base mesh's only just undoes browDown, and a sad face needs the two to slant the brows.
    """
    gain = 1 + 1.3 * ramp(abs(places[:, :1]), 34, 10)
    return replace(skin, shapes=skin.shapes | {"browInnerUp": gain * skin.shapes["browInnerUp"]})


def fitted_blink(skin: QuadSurface, side: str, rings: np.ndarray) -> QuadSurface:
    """Scale a blink so that it just closes the eye, however wide its design made it."""
    blink, rim = skin.shapes[f"eyeBlink{side}"], np.flatnonzero(rings == LID_RING)
    top, bottom = rim[skin.points[rim, 1].argmax()], rim[skin.points[rim, 1].argmin()]
    scale = (skin.points[top, 1] - skin.points[bottom, 1] + 0.5) / (blink[bottom, 1] - blink[top, 1])
    return replace(skin, shapes=skin.shapes | {f"eyeBlink{side}": scale * blink})


def cleared_squints(skin: QuadSurface, side: str, rings: np.ndarray, eye: np.ndarray, clearance: float) -> QuadSurface:
    """Keep squints `clearance` from the eye's centre. On a hollow cheek they would expose the eyeball."""
    names = (f"eyeSquint{side}", f"cheekSquint{side}")
    under = ramp(rings, 7, 10) * (skin.points[:, 1] < eye[1] - 4)
    push = np.zeros(len(rings))
    for lid, cheek in ((1, 0), (0, 1), (0.5, 0.5), (1, 1)):
        x, y, z = (skin.points + lid * skin.shapes[names[0]] + cheek * skin.shapes[names[1]] - eye).T
        front = np.sqrt((clearance**2 - x**2 - y**2).clip(0))
        push = np.maximum(push, under * (front > 0) * (z > -3) * (front - z) / (lid + cheek))
    for _ in range(8):
        push = np.maximum(push, skin.smoothed(push, 2))
    forward = np.outer(skin.smoothed(push, 2) * ramp(rings, 5, 8), (0, 0, 1))
    return replace(skin, shapes=skin.shapes | {name: skin.shapes[name] + forward for name in names})
