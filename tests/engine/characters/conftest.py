import io

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def picture():
    """Makes the bytes of a small image file of one colour."""

    def make(color="red", kind="PNG"):
        file = io.BytesIO()
        Image.new("RGB", (8, 8), color).save(file, kind)
        return file.getvalue()

    return make


@pytest.fixture(scope="session")
def color_of():
    """Reads the colour of a mesh's texture, to the nearest of eight."""

    def read(mesh):
        image = Image.open(io.BytesIO(mesh.material.texture), formats=("PNG", "JPEG"))
        return tuple(round(part / 255) for part in image.convert("RGB").getpixel((0, 0)))

    return read


@pytest.fixture(scope="session")
def morphed():
    """Gives a mesh's vertices with one shape at full weight."""

    def apply(mesh, name):
        vertices = np.array(mesh.vertices)
        vertices[mesh.shapes[name].indices] += mesh.shapes[name].offsets
        return vertices

    return apply
