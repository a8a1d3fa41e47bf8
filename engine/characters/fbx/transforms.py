"""FBX's units, axes and chain of pivots, as 4 by 4 matrices."""

import numpy as np

from ...face import quaternions
from .graph import Object

ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz")
IGNORES_PARENT_SCALE = 2


def placement(settings: Object) -> np.ndarray:
    """From the file's units and axes to metres, y up and z forward."""
    axes = np.zeros((3, 3))
    for row, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        axes[row, int(settings.number(name, row))] = settings.number(f"{name}Sign", 1)
    matrix = np.eye(4)
    if abs(np.linalg.det(axes)) == 1:
        matrix[:3, :3] = axes
    return matrix @ _scaling((settings.number("UnitScaleFactor") or 1) / 100)


def local(model: Object, parent: Object | None) -> np.ndarray:
    """Between frames that stand on the two models' rotation pivots, so that a joint turns about its origin."""
    active = model.number("RotationActive")
    order = ORDERS[int(model.number("RotationOrder"))] if active else ORDERS[0]
    post = _rotation(model.vector("PostRotation") * active)
    rotation = pre_rotation(model) @ _rotation(model.vector("Lcl Rotation"), order) @ post.T
    if parent and model.number("InheritType") == IGNORES_PARENT_SCALE:
        rotation = _scaling(1 / parent.vector("Lcl Scaling", 1)) @ rotation
    pivot, scale_pivot = model.vector("RotationPivot"), model.vector("ScalingPivot")
    return (
        (from_pivot(parent) if parent else np.eye(4))
        @ _translation(model.vector("Lcl Translation") + model.vector("RotationOffset") + pivot)
        @ rotation
        @ _translation(model.vector("ScalingOffset") + scale_pivot - pivot)
        @ _scaling(model.vector("Lcl Scaling", 1))
        @ _translation(pivot - scale_pivot)
    )


def pre_rotation(model: Object) -> np.ndarray:
    return _rotation(model.vector("PreRotation") * model.number("RotationActive"))


def from_pivot(model: Object) -> np.ndarray:
    """From FBX's own frame for a model to the one that `local` uses."""
    return _translation(-model.vector("RotationPivot"))


def geometric(model: Object) -> np.ndarray:
    """What moves a model's mesh, and not its children."""
    moved = _translation(model.vector("GeometricTranslation")) @ _rotation(model.vector("GeometricRotation"))
    return moved @ _scaling(model.vector("GeometricScaling", 1))


def _translation(offset: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _scaling(scale: np.ndarray | float) -> np.ndarray:
    return np.diag([*np.broadcast_to(scale, 3), 1.0])


def _rotation(degrees: np.ndarray, order: str = "xyz") -> np.ndarray:
    """`order` lists the axes as they are applied."""
    matrix = np.eye(4)
    turns = quaternions.to_matrix(quaternions.about(np.eye(3), degrees))
    for axis in order:
        matrix[:3, :3] = turns["xyz".index(axis)] @ matrix[:3, :3]
    return matrix
