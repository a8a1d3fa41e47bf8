"""Finding a face on a mesh, with the face tracker.

Face space is that of our default head, in millimetres from the middle of its lips. All sizes in this package are in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image
from safetensors.numpy import load_file
from scipy.spatial.transform import Rotation
from trimesh import transform_points
from trimesh.registration import procrustes

from ...assets import ASSETS
from ..capture.landmarker import Look, landmarker
from ..errors import LipwrightError
from ..face.character import Character
from ..progress import Progress
from .picture import Painter
from .raster import Grid, Raster

FILE = ASSETS / "heads" / "rigging.safetensors"
PORTRAIT = Grid(0, 45, 300, 512)

UPPER_LIP = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
LOWER_LIP = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
LIDS = {
    "Left": ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
    "Right": ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
}
"""The tracker's numbers for each upper and lower edge, from the picture's left to its right."""

DIRECTIONS = ((0, 0), (180, 0), (0, -90), (0, 90), (90, 0), (-90, 0), (45, 0), (-45, 0), (135, 0), (-135, 0))
"""The yaw and pitch in degrees of each view that is searched, the likeliest first."""
CROPS = (1, 0.45, 0.22)
"""The parts of a view that are searched, as shares of its side: a head, the top of a bust, and the top of a body."""
LARGEST_MISFIT = 7.5
"""Millimetres. The median distance from our head's landmarks beyond which a detection is false."""
LARGEST_DRIFT = 2.5
"""Millimetres. A false detection also moves from one picture to the next."""


class NoFaceError(LipwrightError):
    """The error for a mesh on which no face is found."""


@dataclass(frozen=True, eq=False)
class Landmarks:
    frame: np.ndarray
    """(4, 4): the rotation, scale and shift from the character's space to face space."""
    points: np.ndarray
    """(478, 2): the tracker's landmarks in face space, seen from the front."""


@cache
def our_landmarks() -> np.ndarray:
    """Return the (478, 3) landmarks of our default head, in face space."""
    return load_file(FILE)["landmarks"].astype(float)


def view_frame(yaw: float, pitch: float, roll: float = 0) -> np.ndarray:
    """Make the (4, 4) rotation by these degrees about y, then x, then z."""
    frame = np.eye(4)
    frame[:3, :3] = Rotation.from_euler("yxz", (yaw, pitch, roll), degrees=True).as_matrix()
    return frame


def detect(character: Character, progress: Progress) -> Landmarks | None:
    """Search for a face from every side, whichever way up the mesh is."""
    painter = Painter(character.meshes)
    with landmarker(most=2) as look:
        for frame in _candidates(painter, look, progress):
            if found := _confirmed(painter, look, frame):
                return found
    return None


def track(painter: Painter, look: Look, frame: np.ndarray) -> np.ndarray | None:
    """Find (478, 3) landmarks on the mesh, in a portrait taken in the space that `frame` leads to."""
    picture, raster = painter.draw(frame, PORTRAIT)
    faces = look(picture)
    return _lifted(PORTRAIT.points(faces[0].landmarks), raster) if faces else None


def _candidates(painter: Painter, look: Look, progress: Progress) -> Iterator[np.ndarray]:
    """Yield a rough frame for each face that the tracker sees."""
    for done, direction in enumerate(DIRECTIONS):
        progress("Looking for the face", done / len(DIRECTIONS))
        frame = view_frame(*direction)
        picture, raster = painter.draw(frame, painter.framing(frame, 640))
        pixels = np.dstack(np.meshgrid(*[np.arange(raster.grid.size)] * 2))
        for quarters in range(4):
            turned, covered, places = (np.rot90(array, quarters) for array in (picture, raster.covered, pixels))
            for rows, columns in _crops(covered):
                crop = Image.fromarray(np.ascontiguousarray(turned[rows, columns]))
                for face in look(np.asarray(crop.resize((256, 256), Image.Resampling.BILINEAR))):
                    x, y = (face.landmarks[:, :2].clip(0, 255) / 256 * crop.size).astype(int).T
                    points = _lifted(raster.grid.points(places[rows, columns][y, x] + 0.5), raster)
                    if (fit := _fit(points)) is not None:
                        yield fit @ frame


def _crops(covered: np.ndarray) -> Iterator[tuple[slice, slice]]:
    size, top = len(covered), covered.any(axis=1).argmax()
    for side in (round(share * size) for share in CROPS if covered.any()):
        row = np.clip(top - side // 10, 0, size - side)
        column = np.clip(int(np.median(covered[: top + side // 2].nonzero()[1])) - side // 2, 0, size - side)
        yield slice(row, row + side), slice(column, column + side)


def _confirmed(painter: Painter, look: Look, frame: np.ndarray) -> Landmarks | None:
    """Track the face twice more, each time more nearly from the front. Return None unless its depth fits a face."""
    for _ in range(2):
        if (points := track(painter, look, frame)) is None or (fit := _fit(points)) is None:
            return None
        frame, placed, drift = fit @ frame, transform_points(points, fit), np.abs(fit[:3, 3]).max()
    misfit = np.median(np.linalg.norm(placed - our_landmarks(), axis=1))
    return Landmarks(frame, placed[:, :2]) if misfit < LARGEST_MISFIT and drift < LARGEST_DRIFT else None


def _lifted(points: np.ndarray, raster: Raster) -> np.ndarray:
    """Add the surface's depth to (N, 2) points. Those that miss it get the median depth."""
    depth = raster.depth_at(points)
    hit = np.isfinite(depth)
    return np.c_[points, np.where(hit, depth, np.median(depth[hit]) if hit.mean() > 0.5 else np.nan)]


def _fit(points: np.ndarray) -> np.ndarray | None:
    """Fit the (4, 4) similarity from landmarks to ours, ignoring the worst, such as those on hair."""
    if not np.isfinite(points).all():
        return None
    ours, kept = our_landmarks(), np.ones(len(points), bool)
    for _ in range(4):
        matrix = procrustes(points[kept], ours[kept], reflection=False, return_cost=False)
        errors = np.linalg.norm(transform_points(points, matrix) - ours, axis=1)
        kept = errors <= np.quantile(errors, 0.8)
    return matrix
