"""Irises and pupils for blank eyeballs, so that their gaze can be seen."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..face.deformer import Deformer
from ..face.weld import weld

IRIS = 0.42
"""An iris's radius, relative to its eyeball's."""
NO_IRIS = 100.0
"""The coordinate of a vertex that is on no blank eyeball."""


def iris_coordinates(deformer: Deformer, turning: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """Compute each vertex's (V, 2) offset from the axis of its eye, in radii of the iris.

    `turning` masks the vertices that follow the gaze. An eye is blank if it has no texture and its (V, 3) `colors`
    are all alike.
    """
    points, meshes = deformer.rest.T, deformer.character.meshes
    coordinates = np.full((len(points), 2), NO_IRIS)
    is_textured = np.repeat([bool(mesh.material.texture) for mesh in meshes], np.diff(deformer.starts))
    if is_textured[turning].all():
        return coordinates
    _, twin = weld(points)
    edges = twin[deformer.triangles].ravel(), twin[np.roll(deformer.triangles, 1, axis=1)].ravel()
    piece = connected_components(coo_array((np.ones(len(edges[0])), edges), shape=(len(twin),) * 2))[1][twin]
    sizes = np.maximum(np.bincount(piece), 1)
    is_eye = (np.bincount(piece, turning) / sizes > 0.25)[piece]
    if not is_eye.any():
        return coordinates
    middle = (points[is_eye, 0].min() + points[is_eye, 0].max()) / 2
    sides = [is_eye & (sign * (points[:, 0] - middle) > 0) for sign in (-1, 1)]
    is_single = np.intersect1d(*(piece[side] for side in sides)).size > 0
    for eye in [is_eye] if is_single else sides:
        if eye.any() and not is_textured[eye].any() and np.ptp(colors[eye], axis=0).max() < 0.1:
            low, high = points[eye, :2].min(axis=0), points[eye, :2].max(axis=0)
            coordinates[eye] = (points[eye, :2] - (low + high) / 2) / (IRIS * (high - low).max() / 2)
    return coordinates
