from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.characters import DEFAULT_HEAD, load_character
from lipwright.engine.characters.assembly import sparse_shape
from lipwright.engine.face.character import Shape
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take


@pytest.fixture(scope="session")
def head():
    return load_character(DEFAULT_HEAD)


@pytest.fixture(scope="session")
def head_puppet(head):
    return Puppet(head)


@pytest.fixture(scope="session")
def rerig(head):
    """Makes another rig from the default head. Each of its shapes, and its rest, is a blend of the head's own."""

    def blend(mesh, weights):
        offsets = np.zeros_like(mesh.vertices)
        for name in weights.keys() & mesh.shapes.keys():
            offsets[mesh.shapes[name].indices] += weights[name] * mesh.shapes[name].offsets
        return offsets

    def make(shapes, rest=None):
        meshes = [
            replace(
                mesh,
                vertices=mesh.vertices + blend(mesh, rest or {}),
                shapes={name: sparse_shape(blend(mesh, weights)) for name, weights in shapes.items()},
            )
            for mesh in head.meshes
        ]
        return replace(head, meshes=tuple(meshes))

    return make


@pytest.fixture(scope="session")
def pose_with():
    """Poses a puppet with one frame for each dictionary of channels."""

    def pose(puppet, *frames):
        still = Take.resting(Fraction(1), Fraction(1))
        take = Take(np.vstack([still.with_curves(f).values for f in frames]), Fraction(1), Fraction(len(frames)))
        return puppet.pose(take, range(len(frames)), take.rate)

    return pose


@pytest.fixture(scope="session")
def resized():
    """Scales a rig's meshes."""

    def resize(rig, scale):
        meshes = [
            replace(
                m,
                vertices=m.vertices * scale,
                shapes={n: Shape(s.indices, s.offsets * scale) for n, s in m.shapes.items()},
            )
            for m in rig.meshes
        ]
        return replace(rig, meshes=tuple(meshes))

    return resize
