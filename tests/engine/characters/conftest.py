import io
import re

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image

from lipwright.engine.characters import load_character
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.puppet import Puppet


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
        image = Image.open(io.BytesIO(mesh.material.texture), formats=("PNG", "JPEG", "WEBP"))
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


@pytest.fixture(scope="session")
def opens_or_is_refused(make_talking_take):
    """Checks that a file gives a character that can be posed, or else a refusal that says more than "malformed"."""
    take = make_talking_take(0.1)

    def check(path):
        try:
            puppet = Puppet(load_character(path))
        except LipwrightError as error:
            assert "missing or malformed" not in str(error)
        else:
            assert np.isfinite(np.vstack(puppet.deform(puppet.pose(take, range(1), take.rate), 0))).all()

    return check


@pytest.fixture(scope="session")
def mistyped():
    """A strategy for a text with one of its words, numbers or marks replaced."""

    @st.composite
    def mistype(draw, text):
        tokens = re.findall(r"[\w.-]+|\s+|.", text)
        wrong = ["", "-1", "0", "9", "nan", "1e999", "9" * 20, "x", "{", "}", '"', ",", "/", "#", "\n"]
        tokens[draw(st.integers(0, len(tokens) - 1))] = draw(st.sampled_from(wrong))
        return "".join(tokens)

    return mistype
