"""The inside of a mouth that has none: a mouth bag, and our teeth and tongue."""

import io

import numpy as np
from PIL import Image
from scipy.ndimage import minimum_filter
from scipy.spatial import KDTree
from trimesh import transform_points

from ..characters.assembly import smooth_normals
from ..face.character import Material, Mesh
from .anatomy import MOUTH_SPACE, Anatomy
from .openings import LIP_DEPTH, Opening
from .raster import rasterize
from .surface import open_edges, smoothstep
from .template import template

RINGS = ((0, 0.2, 2.5), (1, 2.5, 5), (2, 9, 6.5), (4, 18, 10), (7, 24, 30), (5, 30, 60), (-5, 20, 90))
"""How far each loop of the bag lies from the lips' edge: to the sides, up and down, and back."""
BAG_COLORS = ((150, 72, 72), (104, 40, 44), (72, 24, 28), (48, 14, 18), (26, 8, 10))
CHIN = 152
CLEARANCE = 3.0
"""The least thickness of the skin over the bag."""


def mouth_bag(face: Anatomy, mouth: Opening) -> Mesh | None:
    """Make a bag on the open edges inside the lips. Return None if the mouth has a bag already."""
    if face.mouth_depth(mouth) < -MOUTH_SPACE[0, 2]:
        return None
    rim = open_edges(face.surface.triangles_in(face.skin))
    distances, _ = KDTree(np.vstack([mouth.top, mouth.bottom])).query(face.points[rim])
    rim = rim[(distances < 2 * LIP_DEPTH).all(axis=1)]
    if np.linalg.norm(np.subtract(*face.points[rim.T]), axis=1).sum() < mouth.width:
        return None
    used, rim = np.unique(rim, return_inverse=True)
    edge = face.points[used]
    across = ((edge[:, 0] - mouth.centre[0]) / (mouth.width / 2)).clip(-1, 1)
    upward = face.mouth_sides[used] * np.sqrt(1 - 0.8 * across**2)
    # Seen from inside the head, since from the front the nose hides how near the skin under it is.
    mask = face.surface.triangles_in(face.skin & (face.points[:, 2] > mouth.centre[2] - 35))
    inside = rasterize(face.points * (1, 1, -1), mask, face.front.grid)
    loops = [edge]
    for wider, taller, deeper in RINGS:
        loop = edge + np.c_[wider * across, taller * upward, np.full(len(edge), -deeper)] * _size(face, mouth)
        cover = minimum_filter(-inside.depth, (5 + round(2 * taller), 7))
        loop[:, 2] = np.minimum(loop[:, 2], cover[inside.grid.index(loop)] - min(CLEARANCE, deeper / 2))
        loops.append(loop)
    points = np.vstack([*loops, loops[-1].mean(axis=0) - (0, 0, 5)])
    start, end = np.moveaxis(rim + len(edge) * np.arange(len(RINGS))[:, None, None], 2, 0).reshape(2, -1)
    last = rim[:, ::-1] + len(edge) * len(RINGS)
    triangles = [
        np.c_[end, start, start + len(edge)],
        np.c_[end, start + len(edge), end + len(edge)],
        np.c_[last, np.full(len(rim), len(points) - 1)],
    ]
    depth = (np.arange(len(points)) // len(edge) / len(loops)).clip(0.1, 0.9)
    Image.fromarray(np.array([BAG_COLORS], np.uint8)).save(file := io.BytesIO(), "PNG")
    material = Material("mouth", (1, 1, 1, 1), file.getvalue(), roughness=0.8, double_sided=True)
    return _mesh(face, "mouth", points, np.vstack(triangles, dtype=np.int32), np.c_[depth, 0 * depth + 0.5], material)


def teeth_and_tongue(face: Anatomy, mouth: Opening) -> list[Mesh]:
    """Fit our teeth and tongue to the mouth's width, as near behind the lips as they can be hidden."""
    ours = template()
    scale = np.array([np.clip(mouth.width / ours.mouth.width, 0.5, 1.6), 1, 1]) * _size(face, mouth)
    placed = (ours.points - ours.mouth.centre) * scale + mouth.centre
    teeth = placed[ours.part("teeth")]
    skin = face.front.depth_at(teeth)
    # Between parted lips there is no skin in front, or only the throat.
    covering = (skin > mouth.centre[2] - 25) & (np.abs(teeth[:, 1] - mouth.centre[1]) > mouth.height / 2 + 2)
    room = (skin - teeth[:, 2])[covering] - CLEARANCE * (1 + smoothstep(np.abs(teeth[covering, 1]), 2, 8))
    placed[:, 2] += min(room.min(initial=0), 0)
    return [
        _mesh(face, mesh.name, points, mesh.triangles, mesh.uvs, mesh.material)
        for mesh, points in zip(ours.meshes, ours.surface.by_mesh(placed), strict=True)
        if mesh.name in ("teeth", "tongue")
    ]


def _size(face: Anatomy, mouth: Opening) -> float:
    """Return the scale of the mouth's inside, which is less than 1 only for a very small mouth or jaw."""
    return float(np.clip(min(mouth.width / 40, (mouth.centre[1] - face.landmarks.points[CHIN, 1]) / 32), 0.2, 1))


def _mesh(
    face: Anatomy, name: str, points: np.ndarray, triangles: np.ndarray, uvs: np.ndarray, material: Material
) -> Mesh:
    """Make a mesh from points in face space, with the skin weights of the nearest skin."""
    vertices = transform_points(points, np.linalg.inv(face.landmarks.frame))
    normals = smooth_normals(vertices, triangles).astype(np.float32)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    nearest = np.flatnonzero(face.skin)[KDTree(face.points[face.skin]).query(points)[1]]
    joints, skin = (
        face.surface.from_meshes([getattr(mesh, array) for mesh in face.meshes])[nearest]
        for array in ("joints", "skin")
    )
    taken = {mesh.name for mesh in face.meshes}
    name = f"{name}_added" if name in taken else name
    return Mesh(name, vertices.astype(np.float32), triangles, normals, uvs.astype(np.float32), material, joints, skin)
