"""Write assets/heads/reference.safetensors: the MakeHuman base face, on which lips are solved and measured."""

import makehuman
import numpy as np
from safetensors.numpy import save_file

from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import FILE

MILLIMETRES = 1000
POINTS = {
    "upper_lip": makehuman.UPPER_LIP,
    "lower_lip": makehuman.LOWER_LIP,
    "left_corner": makehuman.LEFT_CORNER,
    "right_corner": makehuman.RIGHT_CORNER,
    "upper_border": 455,
    "lower_border": 492,
    "chin": 5211,
}
THINNING = 2


def main() -> None:
    mesh = makehuman.base_mesh()
    rest = (mesh.vertices - mesh.vertices[makehuman.UPPER_LIP]) * MILLIMETRES
    offsets = np.array([makehuman.face_unit(name) for name in SHAPES]) * MILLIMETRES
    skin = mesh.members("body")
    x, y, z = rest[skin].T
    on_face = (np.abs(offsets[:, skin]).max((0, 2)) > 0.5) & (z > -60)
    regions = {
        **{name: np.array(vertex) for name, vertex in POINTS.items()},
        "lips": skin[(np.hypot(x / 29, (y + 1.5) / 13) < 1) & (z > -16)],
        "upper_face": skin[on_face & (y > 45)][::THINNING],
        "face": skin[on_face][::THINNING],
    }
    arrays = {name: np.concatenate([rest[None, part], offsets[:, part]]) for name, part in regions.items()}
    save_file({name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}, FILE)


if __name__ == "__main__":
    main()
