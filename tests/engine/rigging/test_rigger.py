from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.character import Joint, Shape
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.rigging.anatomy import Anatomy
from lipwright.engine.rigging.clicks import CLICKS, SIZE, View
from lipwright.engine.rigging.landmarks import NoFaceError, our_landmarks
from lipwright.engine.rigging.openings import find_mouth
from lipwright.engine.rigging.raster import Grid, rasterize
from lipwright.engine.rigging.rigger import lacking_shapes, rig_character
from lipwright.engine.rigging.surface import WeldedSurface, joined, open_edges
from lipwright.engine.rigging.template import FRAME, offsets_of


def clicked(character, order=slice(None)):
    view = View.of(character)
    points = (our_landmarks()[[left for left, _ in CLICKS.values()]] - FRAME[:3, 3]) / 1000
    for x, y in view.grid.pixels(points[order]) / SIZE:
        view = view.with_point(x, y)
    return view.landmarks()


@pytest.fixture(scope="module")
def rigged(stripped):
    return rig_character(stripped, clicked(stripped), list(SHAPES))


def showing(rigged, names, **weights):
    """Measure the square millimetres of some meshes that show from the front, within the face."""
    meshes = [
        replace(mesh, vertices=mesh.vertices + np.array([*weights.values()]) @ offsets_of(mesh, tuple(weights)))
        for mesh in rigged.character.meshes
        if mesh.name not in ("lashes", "glasses", "locks")
    ]
    vertices, triangles = joined(meshes)
    raster = rasterize(vertices @ rigged.frame[:3, :3].T + rigged.frame[:3, 3], triangles, Grid(0, 25, 120, 240))
    chosen = np.concatenate([np.full(len(mesh.vertices), mesh.name in names) for mesh in meshes])
    return (chosen[raster.corners[..., 0]] & raster.covered).sum() / 4


@pytest.mark.parametrize("name", ["skin", "teeth", "tongue", "lashes"])
def test_a_stripped_head_moves_as_it_did(maker, rigged, name):
    own, new = (offsets_of(next(m for m in c.meshes if m.name == name), SHAPES) for c in (maker, rigged.character))
    assert np.corrcoef(own.ravel(), new.ravel())[0, 1] > 0.85


def test_a_whole_head_gains_nothing_but_shapes(stripped, rigged):
    assert rigged.summary == "Added 52 shapes."
    assert rigged.character.joint_names == stripped.joint_names
    for old, new in zip(stripped.meshes, rigged.character.meshes, strict=True):
        assert all((getattr(old, key) == getattr(new, key)).all() for key in ("vertices", "triangles", "uvs", "skin"))
        assert new.material is old.material
        assert bool(new.shapes) == (new.name in ("skin", "teeth", "tongue", "lashes"))


def test_a_blink_hides_the_eyes(rigged):
    assert showing(rigged, ["eyes"], jawOpen=0) > 250
    assert showing(rigged, ["eyes"], eyeBlinkLeft=1, eyeBlinkRight=1) < 5


@pytest.mark.parametrize("depth", [0.8, 1, 1.2])
def test_an_empty_socket_that_is_lined_with_skin_is_found_from_corner_to_corner(stripped, depth):
    landmarks = clicked(stripped)
    skin = replace(stripped.meshes[0], vertices=stripped.meshes[0].vertices * (1, 1, depth))
    whole, empty = (Anatomy(meshes, landmarks).eyes["Left"] for meshes in (stripped.meshes, [skin]))
    assert empty.width == pytest.approx(whole.width, rel=0.15)


def test_sealed_lips_open_on_teeth_and_shut_again(scan):
    inside = ["mouth", "teeth", "tongue"]
    assert showing(scan[1], inside, jawOpen=0) < 8
    assert showing(scan[1], inside, jawOpen=0.5) > 400
    assert showing(scan[1], ["teeth"], jawOpen=0.5) > 30
    assert showing(scan[1], inside, jawOpen=0.3, mouthClose=0.3) < 15


def test_a_cut_keeps_every_vertex_and_the_bag_closes_it(scan):
    source, rigged = scan
    old, new = (
        WeldedSurface(meshes, frame)
        for meshes, frame in ((source.meshes, np.eye(4)), (rigged.character.meshes[:2], rigged.frame))
    )
    assert len(open_edges(new.triangles)) == len(open_edges(old.triangles))
    before, after = source.meshes[0], rigged.character.meshes[0]
    placed = before.vertices @ rigged.character.placement[:3, :3].T
    assert after.vertices[: len(placed)] == pytest.approx(placed, abs=1e-6)
    assert len(after.vertices) > len(placed)


def test_a_scan_is_stood_up_at_life_size_with_joints(scan, mask):
    character = scan[1].character
    assert character.meshes[0].vertices[: len(mask.vertices)] == pytest.approx(mask.vertices / 1000, abs=1e-5)
    assert Puppet(character).mapping.joints == {"neck": "neck", "head": "head"}
    on_head = character.carried_by(character.joint_names.index("head"))[: len(mask.vertices)]
    assert on_head[mask.vertices[:, 1] > 0].min() > 0.99 > on_head[mask.vertices[:, 1].argmin()]


def test_lips_meet_in_speech_without_crossing(scan, talking_take):
    puppet = Puppet(scan[1].character)
    gaps = puppet.lip_gap(puppet.pose(talking_take, range(100), talking_take.rate))
    assert -0.5 < gaps.min() < 1 and gaps.max() > 15


def test_eyeballs_get_joints_at_their_centres(maker, stripped):
    meshes = tuple(replace(m, joints=0 * m.joints) for m in stripped.meshes if m.name in ("skin", "eyes"))
    bare = replace(stripped, meshes=meshes, joints=stripped.joints[:1])
    character = rig_character(bare, clicked(bare), ["eyeBlinkLeft"]).character
    assert character.joint_names == ("root", "neck", "head", "eyeLeft", "eyeRight")
    assert character.world_rest[3:, :3, 3] == pytest.approx(maker.world_rest[3:5, :3, 3], abs=0.002)


def test_a_jaw_joint_gives_the_opening_its_arc_and_the_lips_still_meet(maker, stripped):
    head, meshes = maker.joint_names.index("head"), []
    for mesh, bare in zip(maker.meshes, stripped.meshes, strict=True):
        share = (np.linalg.norm(offsets_of(mesh, ("jawOpen",))[:, 0], axis=1, keepdims=True) / 0.02).clip(0, 1)
        joints = np.c_[bare.joints[:, :3], np.full(len(share), len(maker.joints))]
        meshes.append(replace(bare, joints=joints, skin=np.c_[bare.skin[:, :3] * (1 - share), share]))
    # Level with the chin, so that the teeth go down and forward, where ours go back.
    world = np.eye(4)
    world[1:3, 3] = 0.6, 0.05
    jaw = Joint("Jaw", head, np.linalg.solve(maker.world_rest[head], world))
    boned = replace(stripped, meshes=tuple(meshes), joints=(*maker.joints, jaw))
    rigged = rig_character(boned, clicked(boned), list(SHAPES))
    _, down, forward = offsets_of(next(m for m in rigged.character.meshes if m.name == "teeth"), ("jawOpen",)).sum(
        (0, 1)
    )
    assert down < 0 < forward
    assert showing(rigged, ["teeth", "tongue"], jawOpen=0.3, mouthClose=0.3) < 15


def test_lids_shut_over_empty_sockets(stripped):
    bare = replace(stripped, meshes=stripped.meshes[:1])
    face = Anatomy(bare.meshes, clicked(bare))
    # Cut out the back of each socket, so that the inside of the skull shows.
    deep = (np.abs(face.points[:, 1] - 70) < 20) & (face.points[:, 2] > -80) & (np.abs(face.points[:, 0]) < 50)
    deep &= face.points[:, 2] < Anatomy(stripped.meshes, face.landmarks).eyes["Left"].bottom[:, 2].min() - 1
    [deep], [skin] = face.surface.by_mesh(deep), bare.meshes
    bare = replace(bare, meshes=(replace(skin, triangles=skin.triangles[~deep[skin.triangles].all(axis=1)]),))
    rigged = rig_character(bare, clicked(bare), ["eyeBlinkLeft"])
    skin, holes = rigged.character.meshes[0], []
    for vertices in (skin.vertices, skin.vertices + offsets_of(skin, ("eyeBlinkLeft",))[:, 0]):
        points = vertices @ rigged.frame[:3, :3].T + rigged.frame[:3, 3]
        holes.append((rasterize(points, skin.triangles, Grid(31, 70, 30, 120)).depth < -80).sum())
    assert holes[0] > 1000 and holes[1] < holes[0] / 20


def test_two_rows_of_teeth_in_one_surface_part_cleanly(stripped):
    # A strip from the upper teeth's edge, around the back of the mouth, to the lower's, with an overbite.
    corners = np.array([(0, -3, -12), (0, 12, -12), (0, 12, -50), (0, -14, -50), (0, -14, -15), (0, 3, -15)])
    profile = np.linspace(corners[:-1], corners[1:], 10, endpoint=False, axis=1).reshape(-1, 3)
    points = np.vstack([profile - (15, 0, 0), profile + np.array((15, 0, 0))])
    first = np.arange(49)[:, None]
    triangles = np.vstack([first + np.array((0, 1, 50)), first + np.array((1, 51, 50))], dtype=np.int32)
    teeth = next(mesh for mesh in stripped.meshes if mesh.name == "teeth")
    arrays = {name: getattr(teeth, name)[:100] for name in ("normals", "uvs", "joints", "skin")}
    teeth = replace(teeth, vertices=np.float32((points - FRAME[:3, 3]) / 1000), triangles=triangles, **arrays)
    bare = replace(stripped, meshes=(*stripped.meshes[:2], teeth))
    drop = -offsets_of(rig_character(bare, clicked(bare), ["jawOpen"]).character.meshes[2], ("jawOpen",))[:, 0, 1]
    assert drop[:10].max() < 0.001 and drop[40:50].min() > 0.02


def test_a_pucker_does_not_cross_the_sides_of_the_lips(stripped, rigged):
    face = Anatomy(stripped.meshes, clicked(stripped))
    pucker = face.surface.from_meshes([offsets_of(m, ("mouthPucker",))[:, 0, 1] for m in rigged.character.meshes])
    assert 1000 * ((face.mouth.upper - face.mouth.lower) @ pucker).min() > -1.2


def test_teeth_that_are_joined_to_the_skin_are_not_taken_for_the_edge_of_a_lip():
    # From the nose, around the upper lip and its gum to the teeth's edge, which shows between the lips.
    upper = np.array([(40, 0), (4, 0), (1, -3), (14, -7), (14, -10), (-0.5, -10), (-0.5, -40)])
    corners = np.vstack([upper, [(-2, -40), (-14, -7), (-1, -3), (-4, 0), (-40, 0)]])
    profile = np.linspace(corners[:-1], corners[1:], 8, endpoint=False, axis=1).reshape(-1, 2)
    points = np.vstack([np.c_[np.full(len(profile), x), profile] for x in (-30, 30)])
    first, count = np.arange(len(profile) - 1)[:, None], len(profile)
    triangles = np.vstack([first + np.array((0, 1, count)), first + np.array((1, count + 1, count))])
    surface = WeldedSurface([SimpleNamespace(vertices=points, triangles=triangles)], np.eye(4))
    mouth, _ = find_mouth(surface, np.ones(len(points), bool), our_landmarks()[:, :2])
    assert min(mouth.top[:, 2].min(), mouth.bottom[:, 2].min()) > -5


def test_opaque_glasses_are_not_taken_for_skin(stripped):
    corners = np.array([(-60, 45, 12), (60, 45, 12), (60, 100, 12), (-60, 100, 12)])
    skin, triangles = stripped.meshes[0], np.int32([(0, 1, 2), (0, 2, 3)])
    arrays = {name: getattr(skin, name)[:4] for name in ("normals", "uvs", "joints", "skin")}
    visor = replace(skin, vertices=np.float32((corners - FRAME[:3, 3]) / 1000), triangles=triangles, **arrays)
    worn = replace(stripped, meshes=(*stripped.meshes[:2], visor))
    meshes = rig_character(worn, clicked(stripped), ["eyeBlinkLeft"]).character.meshes
    assert len(meshes[0].shapes["eyeBlinkLeft"].indices) and not meshes[2].shapes


def test_a_shape_is_lacking_if_it_is_absent_or_empty(maker):
    skin, empty = maker.meshes[0], Shape(np.zeros(0, int), np.zeros((0, 3)))
    shapes = {"eyeBlink_L": skin.shapes["eyeBlinkLeft"], "AK_25_JawOpen": skin.shapes["jawOpen"], "mouthClose": empty}
    lacking = lacking_shapes(replace(maker, meshes=(replace(skin, shapes=shapes),)))
    assert set(SHAPES) - set(lacking) == {"eyeBlinkLeft", "jawOpen"}


def test_shapes_of_any_naming_scheme_are_kept_and_driven(maker, stripped):
    own = maker.meshes[0].shapes
    shapes = {"Fcl_EYE_Close_L": own["eyeBlinkLeft"], "mouthOpen": own["mouthLowerDownLeft"], "smile": own["jawLeft"]}
    rig = replace(stripped, meshes=(replace(stripped.meshes[0], shapes=shapes), *stripped.meshes[1:]))
    assert set(SHAPES) - set(lacking_shapes(rig)) == {"eyeBlinkLeft"}
    for names, blink in ((lacking_shapes(rig), "Fcl_EYE_Close_L"), (list(SHAPES), "eyeBlinkLeft")):
        character = rig_character(rig, clicked(rig), names).character
        assert Puppet(character).mapping.shapes["eyeBlinkLeft"] == {blink: 1}
        assert (offsets_of(character.meshes[0], (*shapes,)) == offsets_of(rig.meshes[0], (*shapes,))).all()


def test_points_in_the_wrong_order_are_refused(stripped):
    with pytest.raises(NoFaceError, match="upright face"):
        clicked(stripped, slice(None, None, -1))
