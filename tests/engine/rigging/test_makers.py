"""Other makers' rigs, stripped of their shapes and rigged again. docs/rigging.md gives the figures."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.characters import load_character
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.progress import silently
from lipwright.engine.rigging.anatomy import Anatomy
from lipwright.engine.rigging.landmarks import detect
from lipwright.engine.rigging.rigger import rig_character
from lipwright.engine.rigging.template import template

FACE = (-80, -70, -100), (80, 130, 100)
RATE = Fraction(12)


def compare(path, take):
    """Return the correlation of the two faces' motion, the new puppet, and its landmarks."""
    maker = load_character(path)
    meshes = tuple(replace(mesh, shapes={}) for mesh in maker.meshes)
    bare = replace(maker, meshes=meshes, inbetweens=(), mapping=None, declared=type(maker.declared)(), source=None)
    landmarks = detect(bare, silently)
    face, rigged = Anatomy(meshes, landmarks), rig_character(bare, landmarks, list(SHAPES))
    chosen = face.surface.by_mesh(face.skin & ((face.points > FACE[0]) & (face.points < FACE[1])).all(axis=1))
    motions = []
    for puppet, frame in ((Puppet(maker), landmarks.frame), (Puppet(rigged.character), rigged.frame)):
        # The head's turning would correlate on any rig.
        still = {role: joint for role, joint in puppet.mapping.joints.items() if role not in ("head", "neck")}
        puppet = Puppet(puppet.source_character, replace(puppet.mapping, joints=still))
        poses = puppet.pose(take, range(int(take.duration * RATE)), RATE)
        points = np.array(
            [
                np.vstack([own[: len(mask)][mask] for own, mask in zip(puppet.deform(poses, n), chosen, strict=False)])
                for n in range(len(poses))
            ]
        )
        motions.append(((points - points.mean(axis=0)) @ frame[:3, :3].T).ravel())
    return np.corrcoef(motions)[0, 1], puppet, replace(landmarks, frame=rigged.frame)


@pytest.fixture(scope="module")
def take(performer, speech):
    return performer.perform(speech)


@pytest.mark.parametrize(
    "name", ["made_ict_arkit_sparse.glb", "rocketbox_Male_Adult_03_facial.fbx", "wild/facecap.glb"]
)
def test_a_stripped_rig_moves_as_its_maker_meant(landmarker, shared, take, lip_gaps, name):
    correlation, puppet, landmarks = compare(shared / "characters" / name, take)
    assert correlation > 0.8
    assert [finding.result for finding in puppet.findings] == ["works"] * 4
    assert -1 < puppet.lip_gap(puppet.pose(take, range(120), Fraction(60))).min() / puppet.mouth_scale < 2
    gaps = lip_gaps(puppet, landmarks, take)
    assert gaps.min() > -1.2 and gaps.max(axis=0)[2:-2].min() > 3


def test_the_default_heads_lips_do_not_cross_at_the_sides(take, lip_gaps):
    assert lip_gaps(Puppet(template().character), template().landmarks, take).min() > -1.5
