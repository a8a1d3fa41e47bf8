"""Inferring what a vertex set does not state about its face: its scale, its regions, and often its triangles."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import trimesh
from scipy.spatial import KDTree

from ...errors import LipwrightError

HALF_MOUTH = 0.024
"""Metres from the middle of a mouth to its corner."""
REGION_FILES = {"lips": "lve.txt", "upper_face": "fdd.txt"}
NEIGHBOURS, SECTORS = 24, 6


@dataclass(frozen=True, eq=False)
class FaceRegions:
    metres: float
    """The metres in one of the set's own units."""
    regions: dict[str, np.ndarray]
    """The vertices of the lips, of the upper face and of the whole face."""

    @classmethod
    def of(cls, folder: Path, template: np.ndarray, offsets: np.ndarray) -> Self:
        """Infer them for a face that looks along +z with y up. The mouth's corners are what moves most sideways."""
        variance = offsets.var(0)
        if not variance.any():
            raise LipwrightError(f"Nothing moves in the sequences of {folder}.")
        sideways = variance[:, 0] + 0.01 * variance.sum(1)
        weights = np.maximum(sideways - 0.4 * sideways.max(), 0)
        mouth = np.average(template, axis=0, weights=weights)
        half = np.sqrt(np.average((template[:, 0] - mouth[0]) ** 2, weights=weights))
        half = float(np.clip(half, np.ptp(template[:, 0]) / 25, None))
        x, y, z = ((template - mouth) / half).T
        moving = variance.sum(1) > 1e-4 * variance.sum(1).max()
        regions = {
            "lips": np.flatnonzero((np.hypot(x / 1.3, y / 0.6) < 1) & (z > -0.4)),
            "upper_face": np.flatnonzero((y > 2) & (z > -2) & moving),
            "face": np.arange(len(template)),
        }
        for region, name in REGION_FILES.items():
            if path := min(folder.rglob(name), default=None):
                regions[region] = read_region(path, len(template))
        return cls(1.0 if 0.6 < half / HALF_MOUTH < 1.6 else HALF_MOUTH / half, regions)


def read_region(path: Path, vertices: int) -> np.ndarray:
    words = re.findall(r"[^\s,]+", path.read_text(encoding="utf-8-sig", errors="replace"))
    if not words or not all(word.isdecimal() and float(word) < vertices for word in words):
        raise LipwrightError(f"{path} must list vertex numbers from 0 to {vertices - 1}.")
    return np.array(words, int)


def given_triangles(folder: Path, vertices: int) -> np.ndarray | None:
    """Return the triangles of any OBJ or PLY file in the set with the template's number of vertices."""
    for path in sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".obj", ".ply")):
        try:
            mesh = trimesh.load_mesh(
                path, process=False, maintain_order=True, skip_materials=True, group_material=False
            )
        except Exception as error:  # Each of trimesh's readers fails in its own way.
            raise LipwrightError(f"{path} is damaged, and could not be read as a mesh.") from error
        if len(mesh.vertices) == vertices and len(mesh.faces):
            return np.asarray(mesh.faces)
    return None


def guessed_triangles(template: np.ndarray, opened: np.ndarray) -> np.ndarray:
    """Fan each vertex to the neighbours that stay near it when the mouth opens, so that no triangle joins the lips."""
    joint = np.hstack([template, opened])
    near = KDTree(joint).query(joint, NEIGHBOURS + 1)[1][:, 1:]
    spokes = template[near] - template[:, None]
    along, across, _ = np.linalg.svd(spokes)[2].transpose(1, 0, 2)
    outward = np.einsum("vi,vi->v", np.cross(along, across), template - template.mean(0)) > 0
    across *= np.where(outward, 1, -1)[:, None]
    angles = np.arctan2(np.einsum("vni,vi->vn", spokes, across), np.einsum("vni,vi->vn", spokes, along))
    # The nearest in each direction, since on an uneven mesh the nearest few may all lie along one edge loop.
    in_sector = (angles * SECTORS // (2 * np.pi) % SECTORS)[..., None] == np.arange(SECTORS)
    ring, found = np.take_along_axis(near, in_sector.argmax(1), 1), in_sector.any(1)
    ring = np.where(found, ring, np.roll(ring, -1, 1))  # A triangle may span one empty sector.
    is_whole = found & (np.roll(found, -1, 1) | np.roll(found, -2, 1))
    fans = np.stack([np.indices(ring.shape)[0], ring, np.roll(ring, -1, 1)], 2)[is_whole]
    return fans[np.unique(np.sort(fans, 1), axis=0, return_index=True)[1]]
