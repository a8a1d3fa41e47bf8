"""FBX's units, axes and chain of pivots, as (4, 4) matrices."""

from collections.abc import Sequence

import numpy as np

from ...face import quaternions
from .graph import Object

ORDERS: dict[float, str] = dict(enumerate(("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")))
SCALES_OWN_AXES, IGNORES_PARENT_SCALE = 0, 2
"""Values of InheritType. Under the third, 1, a child's matrix is simply multiplied by its parent's."""


def placement(settings: Object) -> np.ndarray:
    """Return the matrix from the file's units and axes to metres, y up and z forward."""
    names = ("CoordAxis", "UpAxis", "FrontAxis")
    chosen = np.array([settings.number(name, default) for default, name in enumerate(names)])
    signs = np.array([np.sign(settings.number(f"{name}Sign", 1)) for name in names])
    matrix = np.eye(4)
    if sorted(chosen) == [0, 1, 2] and signs.all():
        matrix[:3, :3] = signs[:, None] * (chosen[:, None] == np.arange(3))
    return matrix @ _scaling((abs(settings.number("UnitScaleFactor")) or 1) / 100)


def local_matrices(models: Sequence[Object], parents: Sequence[int | None]) -> list[np.ndarray]:
    """Compute each model's matrix to its parent, with origins on the rotation pivots so that joints turn about them.

    Parents must come before their children.
    """
    matrices: list[np.ndarray] = []
    scales: list[np.ndarray] = []  # Along each model's own axes, with what it inherits along them.
    for model, parent in zip(models, parents, strict=True):
        matrix, scale = _chain(model), model.vector("Lcl Scaling", 1)
        if parent is not None:
            kind = model.number("InheritType")
            if kind in (SCALES_OWN_AXES, IGNORES_PARENT_SCALE) and scales[parent].all():
                ignored = models[parent].vector("Lcl Scaling", 1) if kind == IGNORES_PARENT_SCALE else 1
                inherited = scales[parent] / ignored
                matrix[:3, :3] *= inherited / scales[parent][:, None]
                scale *= inherited
            matrix = from_pivot(models[parent]) @ matrix
        scales.append(scale)
        matrices.append(matrix @ _translation(model.vector("RotationPivot")))
    return matrices


def _chain(model: Object) -> np.ndarray:
    pivot, scale_pivot = model.vector("RotationPivot"), model.vector("ScalingPivot")
    return (
        _translation(model.vector("Lcl Translation") + model.vector("RotationOffset") + pivot)
        @ rotation(model)
        @ _translation(model.vector("ScalingOffset") + scale_pivot - pivot)
        @ _scaling(model.vector("Lcl Scaling", 1))
        @ _translation(-scale_pivot)
    )


def rotation(model: Object) -> np.ndarray:
    active = bool(model.number("RotationActive"))
    order = ORDERS.get(model.number("RotationOrder") * active, "xyz")
    post = _rotation(model.vector("PostRotation") * active)
    return pre_rotation(model) @ _rotation(model.vector("Lcl Rotation"), order) @ post.T


def pre_rotation(model: Object) -> np.ndarray:
    return _rotation(model.vector("PreRotation") * bool(model.number("RotationActive")))


def from_pivot(model: Object) -> np.ndarray:
    """Return the matrix from FBX's space for a model to the space that `local_matrices` uses."""
    return _translation(-model.vector("RotationPivot"))


def geometric(model: Object) -> np.ndarray:
    """Return the geometric transform, which moves a model's mesh but not its children."""
    moved = _translation(model.vector("GeometricTranslation")) @ _rotation(model.vector("GeometricRotation"))
    return moved @ _scaling(model.vector("GeometricScaling", 1))


def _translation(offset: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _scaling(scale: np.ndarray | float) -> np.ndarray:
    return np.diag([*np.broadcast_to(scale, 3), 1.0])


def _rotation(degrees: np.ndarray, order: str = "xyz") -> np.ndarray:
    """Make a matrix from Euler angles. `order` lists the axes in the order that they are applied."""
    matrix = np.eye(4)
    turns = quaternions.to_matrix(quaternions.about(np.eye(3), degrees))
    for axis in order:
        matrix[:3, :3] = turns["xyz".index(axis)] @ matrix[:3, :3]
    return matrix
