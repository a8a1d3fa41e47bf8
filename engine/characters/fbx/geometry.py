"""One FBX geometry: its polygons, its blend shapes and its skin."""

import numpy as np

from ...face.character import InBetween, Shape
from ...formats.fbx.nodes import Node
from .. import assembly, limits
from ..polygons import Polygons
from .graph import Object, array, value


def polygons(geometry: Object) -> Polygons:
    record = geometry.record
    # The last corner of each polygon is stored as its complement.
    stored = array(record, "PolygonVertexIndex", np.intp)
    limits.check(len(stored) / 3, limits.TRIANGLES, "triangles")
    ends = np.flatnonzero(stored < 0)
    sizes = np.diff(ends, prepend=-1)
    corners = np.where(stored < 0, ~stored, stored)[: sizes.sum()]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    layouts = {"ByPolygonVertex": np.arange(len(corners)), "ByPolygon": owners, "AllSame": owners * 0}
    layouts |= dict.fromkeys(("ByVertice", "ByVertex", "ByControlPoint"), corners)
    materials = array(record.get("LayerElementMaterial") or Node(""), "Materials", np.intp)
    return Polygons(
        array(record, "Vertices").reshape(-1, 3),
        corners,
        sizes,
        np.resize(materials, len(sizes)),
        normals=_layer(record.get("LayerElementNormal"), "Normals", 3, layouts),
        uvs=_layer(record.get("LayerElementUV"), "UV", 2, layouts),
    )


def _layer(layer: Node | None, name: str, width: int, layouts: dict[str, np.ndarray]) -> np.ndarray | None:
    """A row for each corner."""
    if layer is None or (rows := layouts.get(value(layer, "MappingInformationType"))) is None:
        return None
    values, indices = array(layer, name).reshape(-1, width), array(layer, f"{name}Index", np.intp)
    if value(layer, "ReferenceInformationType") != "Direct" and len(indices):
        rows = indices[rows]
    return values[rows] if len(values) else None


def shapes(geometry: Object, count: int) -> tuple[dict[str, Shape], list[InBetween]]:
    """Its shapes by the names of their channels. Each in-between becomes a correction to a straight blend."""
    channels = [
        channel
        for deformer in geometry.connected("Deformer", "BlendShape")
        for channel in deformer.connected("Deformer", "BlendShapeChannel")
    ]
    limits.check(count * len(channels), limits.SHAPE_OFFSETS, "vertices in its shapes")
    found, inbetweens = {}, []
    for channel, name in zip(channels, assembly.unique(channel.name for channel in channels), strict=True):
        targets = channel.connected("Geometry", "Shape")
        weights = array(channel.record, "FullWeights") / 100
        if len(weights) != len(targets) or not (weights > 0).any():
            weights = np.arange(1, len(targets) + 1) / max(len(targets), 1)
        stops = {float(weight): _offsets(target, count) for weight, target in zip(weights, targets, strict=True)}
        stops = {0.0: np.zeros((count, 3))} | {weight: stops[weight] for weight in sorted(stops) if weight > 0}
        full = _at_full_weight(stops)
        percent = channel.number("DeformPercent", value(channel.record, "DeformPercent", 0))
        found[name] = assembly.sparse_shape(full, percent / 100)
        knots = [*(weight for weight in stops if weight < 1), 1.0]
        for start, peak, end in zip(knots, knots[1:], knots[2:], strict=False):
            inbetweens.append(InBetween(f"{name}_at_{100 * peak:g}", name, start, peak, end))
            found[inbetweens[-1].name] = assembly.sparse_shape(stops[peak] - peak * full)
    return found, inbetweens


def _offsets(target: Object, count: int) -> np.ndarray:
    offsets = np.zeros((count, 3))
    offsets[array(target.record, "Indexes", np.intp)] = array(target.record, "Vertices").reshape(-1, 3)
    return offsets


def _at_full_weight(stops: dict[float, np.ndarray]) -> np.ndarray:
    """On the line through the two stops around weight 1, or else through the last two."""
    weights = list(stops)
    if len(weights) == 1:
        return stops[0]
    after = min(int(np.searchsorted(weights, 1)), len(weights) - 1)
    low, high = weights[after - 1], weights[after]
    return stops[high] if high == 1 else stops[low] + (stops[high] - stops[low]) * (1 - low) / (high - low)


def clusters(geometry: Object) -> list[Object]:
    """What ties it to each bone."""
    skins = geometry.connected("Deformer", "Skin")[:1]
    return [
        cluster for skin in skins for cluster in skin.connected("Deformer", "Cluster") if cluster.connected("Model")
    ]


def influences(bones: list[Object], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices into those clusters, and weights. A point in none of them follows an extra bone, the last."""
    joints, weights = np.full((count, 4), len(bones)), np.zeros((count, 4))
    for bone, cluster in enumerate(bones):
        points, strengths = array(cluster.record, "Indexes", np.intp), array(cluster.record, "Weights")
        slots = weights[points].argmin(axis=1)
        stronger = strengths > weights[points, slots]
        places = points[stronger], slots[stronger]
        joints[places], weights[places] = bone, strengths[stronger]
    return assembly.strongest_four(joints, weights)
