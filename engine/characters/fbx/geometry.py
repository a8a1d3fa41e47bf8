"""One FBX geometry: its polygons, its blend shapes and its skin."""

import numpy as np

from ...face.character import InBetween, Shape
from .. import assembly, limits
from ..errors import DamagedError
from ..polygons import Polygons
from .graph import Object, array, rows, text_of, value
from .nodes import Node


def polygons(geometry: Object) -> Polygons:
    record = geometry.record
    # The last corner of each polygon is stored as its complement.
    stored = array(record, "PolygonVertexIndex", np.int32)
    limits.TRIANGLES.check(len(stored) / 3)
    ends = np.flatnonzero(stored < 0)
    sizes = np.diff(ends, prepend=-1)
    corners = np.where(stored < 0, ~stored, stored)[: sizes.sum()]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    layouts = {"ByPolygonVertex": np.arange(len(corners)), "ByPolygon": owners, "AllSame": owners * 0}
    layouts |= dict.fromkeys(("ByVertice", "ByVertex", "ByControlPoint"), corners)
    materials = array(record.get("LayerElementMaterial") or Node(""), "Materials", np.intp)
    return Polygons(
        rows(record, "Vertices", 3),
        corners,
        sizes,
        np.resize(materials, len(sizes)),
        normals=_layer(record.get("LayerElementNormal"), "Normals", 3, layouts),
        uvs=_layer(record.get("LayerElementUV"), "UV", 2, layouts),
        colors=_layer(record.get("LayerElementColor"), "Colors", 4, layouts),
    )


def _layer(layer: Node | None, name: str, width: int, layouts: dict[str, np.ndarray]) -> np.ndarray | None:
    """Read a layer element as one row for each polygon corner. Return None if it is missing or incomplete."""
    if layer is None or (places := layouts.get(text_of(layer, "MappingInformationType"))) is None:
        return None
    values, indices = (
        rows(layer, name, width),
        array(layer, "ColorIndex" if name == "Colors" else f"{name}Index", np.intp),
    )
    if text_of(layer, "ReferenceInformationType") != "Direct" and len(indices):
        places = indices.take(places, mode="clip")
    # Maya gives a corner that has no UV the index -1.
    return np.nan_to_num(values.take(places, axis=0, mode="clip")) if places.max(initial=0) < len(values) else None


def shapes(geometry: Object, count: int) -> tuple[dict[str, Shape], list[InBetween]]:
    """Read the blend shapes, by channel name. Each in-between becomes a corrective shape on top of the linear blend."""
    channels = [
        channel
        for deformer in geometry.connected("Deformer", "BlendShape")
        for channel in deformer.connected("Deformer", "BlendShapeChannel")
    ]
    limits.SHAPES.check(len(channels))
    found, inbetweens, tally = {}, [], limits.Tally()
    for channel, name in zip(channels, assembly.unique(channel.name for channel in channels), strict=True):
        points, stops = _stops(channel, count, tally)
        full = _at_full_weight(stops)
        found[name] = Shape(
            points, full, channel.number("DeformPercent", value(channel.record, "DeformPercent", 0)) / 100
        )
        knots = [*(weight for weight in stops if weight < 1), 1.0]
        for start, peak, end in zip(knots, knots[1:], knots[2:], strict=False):
            inbetweens.append(InBetween(f"{name}_at_{100 * peak:g}", name, start, peak, end))
            found[inbetweens[-1].name] = Shape(points, stops[peak] - peak * full)
    return found, inbetweens


def _stops(channel: Object, count: int, tally: limits.Tally) -> tuple[np.ndarray, dict[float, np.ndarray]]:
    """Return the points that a channel moves, and their offsets at each target's weight, in ascending order from 0."""
    targets = channel.connected("Geometry", "Shape")
    weights = array(channel.record, "FullWeights") / 100
    if len(weights) != len(targets) or not (weights > 0).any():
        weights = np.arange(1, len(targets) + 1) / max(len(targets), 1)
    moves = [_per_point(target, "Vertices", 3, count) for target in targets]
    points = np.unique(np.concatenate([np.zeros(0, np.intp), *(moved for moved, _ in moves)]))
    tally.add(limits.OFFSETS, len(points) * len(targets))
    stops = {0.0: np.zeros((len(points), 3), np.float32)}
    for weight, (moved, offsets) in sorted(zip(weights.tolist(), moves, strict=True), key=lambda stop: stop[0]):
        if weight > 0:
            stops[weight] = np.zeros_like(stops[0])
            stops[weight][points.searchsorted(moved)] = offsets
    return points, stops


def _per_point(owner: Object, name: str, width: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the points that a shape or a cluster lists, and a row of values for each.

    Indices past the end of the mesh are skipped. They remain when points are deleted after the shape was made.
    """
    points, values = array(owner.record, "Indexes", np.intp), rows(owner.record, name, width)
    if len(points) != len(values):
        raise DamagedError(f"{owner.name} has {len(points):,} Indexes for {len(values):,} {name}")
    exists = (points >= 0) & (points < count)
    return points[exists], values[exists]


def _at_full_weight(stops: dict[float, np.ndarray]) -> np.ndarray:
    """Interpolate the offsets at weight 1 between the two targets around it, or extrapolate from the last two."""
    weights = list(stops)
    if len(weights) == 1:
        return stops[0]
    after = min(int(np.searchsorted(weights, 1)), len(weights) - 1)
    low, high = weights[after - 1], weights[after]
    return stops[high] if high == 1 else stops[low] + (stops[high] - stops[low]) * (1 - low) / (high - low)


def clusters(geometry: Object) -> list[Object]:
    """List the skin clusters, each of which binds the geometry to one bone."""
    skins = geometry.connected("Deformer", "Skin")[:1]
    ties = (cluster for skin in skins for cluster in skin.connected("Deformer", "Cluster"))
    return [cluster for cluster in ties if cluster.connected("Model") and len(array(cluster.record, "Transform")) == 16]


def influences(bones: list[Object], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (count, 4) cluster indices and weights. A point in no cluster follows an extra, last bone."""
    joints, weights = np.full((count, 4), len(bones)), np.zeros((count, 4))
    for bone, cluster in enumerate(bones):
        points, column = _per_point(cluster, "Weights", 1, count)
        strengths = column[:, 0]
        slots = weights[points].argmin(axis=1)
        stronger = strengths > weights[points, slots]
        places = points[stronger], slots[stronger]
        joints[places], weights[places] = bone, strengths[stronger]
    return assembly.strongest_four(joints, weights)
