"""Rendering, checked by its pixels."""

import io
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import glcontext
import numpy as np
import pytest
from PIL import Image

from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.character import Character, Joint, Material, Mesh, Shape, Toon
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.renderer import shadows
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.context import CALLING
from lipwright.engine.renderer.decimation import decimate
from lipwright.engine.renderer.look import PLAIN, Look
from lipwright.engine.renderer.offscreen import Offscreen
from lipwright.engine.renderer.threaded import OffscreenPool

SIZE = 64
CAMERA = Camera.framing(np.array([[-1, -1, 0], [1, 1, 0]]))
RED, GREEN, BLUE = range(3)
LEFT, RIGHT, MIDDLE, CORNER = (28, 20), (28, 44), (28, 32), (0, 0)
FINE = pytest.mark.parametrize("fine", [False, True])


def card(z=0.0, **material):
    """A square that faces the camera."""
    vertices = np.array([[-1, 1, z], [-1, -1, z], [1, -1, z], [1, 1, z]], np.float32)
    return Mesh(
        "card",
        vertices,
        np.array([[0, 1, 2], [0, 2, 3]]),
        np.tile(np.float32([0, 0, 1]), (4, 1)),
        np.float32([[0, 0], [0, 1], [1, 1], [1, 0]]),
        Material("card", **material),
        np.zeros((4, 4), int),
        np.tile(np.float32([1, 0, 0, 0]), (4, 1)),
    )


def png(rows):
    file = io.BytesIO()
    Image.fromarray(np.uint8(rows).repeat(16, axis=0).repeat(16, axis=1)).save(file, "PNG")
    return file.getvalue()


def puppet_of(*meshes):
    return Puppet(Character("cards", meshes, (Joint("root", None, np.eye(4)),)))


def draw(*meshes, camera=CAMERA, fine=None, look=PLAIN):
    puppet = puppet_of(*meshes)
    with Offscreen(puppet, SIZE, SIZE, fine) as screen:
        return screen.render(puppet.rest(), 0, camera, look).astype(int)


def test_a_texture_is_upright_and_unmirrored():
    picture = draw(card(texture=png([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 255)]])))
    assert [picture[place].argmax() for place in ((16, 20), (16, 44), (42, 32))] == [RED, GREEN, BLUE]


@FINE
def test_a_mask_cuts_holes_and_an_opaque_material_ignores_alpha(fine):
    texture, behind = png([[(255, 0, 0, 200), (255, 0, 0, 60)]]), card(-0.1, color=(0, 0, 1, 1))
    masked = draw(card(texture=texture, alpha="mask"), behind, fine=fine)
    assert (masked[LEFT].argmax(), masked[RIGHT].argmax()) == (RED, BLUE)
    assert draw(card(texture=texture), behind, fine=fine)[RIGHT].argmax() == RED


@FINE
def test_a_blended_mesh_shows_what_is_behind_it_whichever_comes_first(fine):
    veil, behind = card(color=(1, 0, 0, 0.5), alpha="blend"), card(-0.1, color=(0, 0, 1, 1))
    red, green, blue = draw(veil, behind, fine=fine)[MIDDLE]
    assert min(red, blue) > green + 40


@FINE
def test_only_a_double_sided_mesh_is_seen_from_behind_and_it_is_lit_there(fine):
    def from_behind(double_sided):
        mesh = card(color=(1, 0, 0, 1), double_sided=double_sided)
        return draw(replace(mesh, triangles=mesh.triangles[:, ::-1]), fine=fine)[MIDDLE]

    assert from_behind(False).argmax() == BLUE
    assert from_behind(True)[RED] > 100


@FINE
def test_a_slanted_edge_is_smoothed(fine):
    mesh = card(color=(1, 0, 0, 1))
    reds = draw(replace(mesh, triangles=mesh.triangles[:1]), fine=fine)[15:40, 15:45, RED]
    share = (reds - reds.min()) / np.ptp(reds)
    assert ((share > 0.15) & (share < 0.85)).sum() > 15


@FINE
def test_vertex_colours_multiply_the_material_except_in_clay(fine):
    mesh = replace(card(), colors=np.float32([[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 1]]))
    picture = draw(mesh, fine=fine)
    assert (picture[LEFT].argmax(), picture[RIGHT].argmax()) == (RED, BLUE)
    assert np.ptp(draw(mesh, fine=fine, look=Look("clay"))[LEFT]) < 20


@FINE
@pytest.mark.parametrize(("toward", "away"), [((40, 128, 220), (215, 128, 220)), ((128, 215, 220), (128, 40, 220))])
def test_a_normal_map_tilts_the_surface_toward_the_key_light_above_left(fine, toward, away):
    picture = draw(card(normal_map=png([[toward, away]])), fine=fine)
    assert picture[LEFT].mean() > picture[RIGHT].mean() + 25
    level = draw(card(normal_map=png([[toward, away]]), normal_scale=0), fine=fine)
    assert level[LEFT] == pytest.approx(level[RIGHT], abs=4)


def test_an_unlit_material_shows_its_texture_as_it_is():
    assert draw(card(color=(1, 1, 1, 1), texture=png([[(200, 90, 30)]]), unlit=True))[MIDDLE].tolist() == [200, 90, 30]


def test_a_toon_material_has_its_shade_colour_away_from_the_light():
    mesh = card(color=(1, 0, 0, 1), unlit=True, toon=Toon((0, 0, 1), (0.3, 0.4)))
    turned = replace(mesh, vertices=mesh.vertices - mesh.vertices[:, :1] * np.float32([0, 0, 1]))
    assert [draw(each)[MIDDLE].tolist() for each in (mesh, turned)] == [[255, 0, 0], [0, 0, 255]]


def test_a_plain_white_mesh_is_grey_even_beside_a_textured_one():
    plain = card(color=(1, 1, 1, 1))
    alone, beside = (draw(plain, *others)[MIDDLE] for others in ([], [card(-0.1, texture=png([[(255, 0, 0)]]))]))
    assert beside == pytest.approx(alone, abs=3)
    assert alone.max() < 190


@pytest.mark.parametrize("is_textured", [False, True])
def test_only_blank_eyes_get_pupils_which_follow_the_gaze(is_textured):
    def eye(x, shape):
        mesh = card(texture=png([[(200, 200, 200)]]) if is_textured else None)
        shapes = {shape: Shape(np.arange(4), np.tile(np.float32([0.2, 0, 0]), (4, 1)))}
        return replace(mesh, vertices=mesh.vertices * np.float32(0.5) + np.float32([x, 0, 0]), shapes=shapes)

    puppet = puppet_of(eye(0.55, "eyeLookOutLeft"), eye(-0.55, "eyeLookInRight"))
    with Offscreen(puppet, SIZE, SIZE) as screen:
        ahead, aside = (screen.render(puppet.preview("eyeLeft", amount), 0, CAMERA)[28, :, RED] for amount in (0, 1))
    if is_textured:
        assert min(ahead[19], ahead[44]) > 120
    else:
        assert max(ahead[19], ahead[44], aside[48]) < 40 < 120 < min(ahead[12], ahead[51])


def test_decimation_keeps_a_surfaces_border_its_crease_and_what_differs():
    x, y = np.mgrid[:21, :21].reshape(2, -1)
    points, first = np.c_[x, y, abs(x - 10)] * 10.0, np.flatnonzero((x < 20) & (y < 20))[:, None]
    triangles = np.vstack([first + np.array([0, 21, 22]), first + np.array([0, 22, 1])])
    is_marked = (x == 5) & (y == 5)
    coarse, _ = decimate(points, triangles, 2.0 * is_marked[:, None])
    normals = np.cross(*np.diff(points[coarse], axis=1).transpose(1, 0, 2))
    assert len(coarse) < len(triangles) / 3
    assert np.isin(np.flatnonzero(is_marked | (x % 20 == 0) | (y % 20 == 0)), coarse).all()
    assert normals[:, 2].min() > 0 and normals[:, 2].sum() == pytest.approx(2 * 200**2)
    np.testing.assert_allclose(abs(normals[:, 0]), normals[:, 2])


def test_a_small_draft_has_half_the_triangles_and_looks_the_same(talking_take):
    puppet = load_puppet()
    poses = puppet.pose(talking_take, range(0, 60, 12), talking_take.rate)
    with Offscreen(puppet, 240, 240, fine=False) as screen:
        renderer, still = screen._renderer, screen.render(poses, 0)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("lipwright.engine.renderer.renderer.MOST_DECIMATED", 0)
            full = np.array([screen.render(poses, frame, look=Look(draft=True)) for frame in range(5)], int)
        assert len(renderer._decimation(220).result()[0].triangles) < 0.55 * len(renderer._model.deformer.triangles)
        coarse = np.array([screen.render(poses, frame, look=Look(draft=True)) for frame in range(5)], int)
        assert np.array_equal(screen.render(poses, 0), still)
        screen.resize(120, 120)
        assert screen.render(poses, 0, look=Look(coarse=True)).any()
        assert len(renderer._levels[155].deformer.triangles) < len(renderer._levels[220].deformer.triangles)
    assert 0 < np.abs(coarse - full).mean() < 1.5
    assert (np.abs(coarse - full).max(axis=3) > 40).mean() < 0.005


def test_a_second_thread_draws_the_same_picture_while_the_first_is_busy():
    puppet, release = load_puppet(), threading.Event()

    def picture(screen):
        screen.resize(64, 64)
        return screen.render(puppet.rest(), 0)

    with closing(OffscreenPool()) as pool:
        first = pool.submit(puppet, picture).result()
        threads = pool.set_up(puppet)
        if not threads[0].is_software:
            pytest.skip("a GPU needs only one")
        for _ in range(3):
            pool.submit(puppet, lambda _: release.wait(60))
        threads[1].submit(lambda _: None).result()
        assert np.array_equal(pool.submit(puppet, picture).result(30), first)
        release.set()


def test_a_draft_differs_only_at_the_edges():
    mesh = card(color=(1, 0, 0, 1))
    smooth, draft = (draw(mesh, fine=False, look=Look(draft=draft)) for draft in (False, True))
    assert 0 < (np.abs(smooth - draft).max(axis=2) > 8).mean() < 0.15


@FINE
def test_clay_hides_colours_but_keeps_holes_and_takes_heat(fine):
    mesh = card(texture=png([[(255, 0, 0, 255), (255, 0, 0, 0)]]), color=(1, 0.2, 0.2, 1), alpha="mask")
    clay = draw(mesh, fine=fine, look=Look("clay"))
    assert np.ptp(clay[LEFT]) < 20 and clay[LEFT].min() > 120 > clay[RIGHT].max()
    heated = draw(card(), fine=fine, look=Look("clay", np.array([1.0, 1, 0, 0])))
    assert heated[28, 11, RED] > 2 * heated[28, 11, GREEN]
    assert np.ptp(heated[28, 53]) < 25


def test_a_wireframe_outlines_quads_and_hides_what_is_behind():
    def small(z):
        mesh = card(z)
        return replace(mesh, vertices=mesh.vertices * np.float32([0.5, 0.5, 1]))

    def lines(*meshes):
        wired, clay = (draw(*meshes, look=Look(surface, draft=True)) for surface in ("wireframe", "clay"))
        return (clay - wired).min(axis=2)[12:44, 14:50] > 30

    assert lines(card(), small(0.1)).sum() == pytest.approx(4 * 22, abs=12)
    assert not lines(card(), small(0.1))[8:24, 10:26].any()
    assert not lines(card(), small(-0.1)).any()


def test_shadows_are_cast_once_and_a_damaged_store_of_them_changes_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(shadows, "FOLDER", tmp_path)
    behind = card(-0.3)
    meshes = card(), replace(behind, vertices=behind.vertices * np.float32([1.3, 1.3, 1]))
    first = draw(*meshes)
    with monkeypatch.context() as patch:
        patch.delattr(shadows, "_exposure")
        assert np.array_equal(draw(*meshes), first)
    (file,) = tmp_path.iterdir()
    file.write_bytes(b"short")
    assert np.array_equal(draw(*meshes), first)
    monkeypatch.setattr(shadows, "FOLDER", file / "not a folder")
    assert np.array_equal(draw(*meshes), first)


def test_shading_follows_a_shape():
    turned_away = Shape(np.arange(4), np.float32([[0, 0, 1], [0, 0, 1], [0, 0, -1], [0, 0, -1]]))
    puppet = puppet_of(replace(card(), shapes={"jawOpen": turned_away}))
    with Offscreen(puppet, SIZE, SIZE) as screen:
        flat, turned = (screen.render(puppet.preview("jawOpen", amount), 0, CAMERA)[MIDDLE] for amount in (0, 1))
    assert turned.mean() < flat.mean() - 15


def test_resizing_keeps_the_picture_and_takes_odd_sizes():
    puppet = puppet_of(card(color=(1, 0, 0, 1)))
    with Offscreen(puppet, SIZE, SIZE) as screen:
        before = screen.render(puppet.rest(), 0)
        screen.resize(101, 33)
        wide = screen.render(puppet.rest(), 0)
        screen.resize(SIZE, SIZE)
        assert np.array_equal(screen.render(puppet.rest(), 0), before)
    assert wide.shape == (33, 101, 3)
    assert (wide[16, 50].argmax(), wide[16, 10].argmax()) == (RED, BLUE)


def test_a_context_outlives_those_that_other_threads_open_and_close():
    puppet = puppet_of(card(color=(1, 0, 0, 1)))
    with Offscreen(puppet, SIZE, SIZE) as screen, ThreadPoolExecutor(2) as pool:
        before = screen.render(puppet.rest(), 0)
        others = list(pool.map(draw, [card(color=(0, 1, 0, 1))] * 2))
        assert np.array_equal(screen.render(puppet.rest(), 0), before)
    assert [picture[MIDDLE].argmax() for picture in others] == [GREEN, GREEN]


def test_it_needs_no_display():
    program = (
        f"import runpy; globals().update(runpy.run_path({__file__!r}));"
        "print(draw(card(color=(0, 1, 0, 1)))[MIDDLE].argmax())"
    )
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "EGL" not in name}
    result = subprocess.run([sys.executable, "-c", program], env=headless, capture_output=True, text=True)
    assert result.stdout.strip() == str(GREEN), result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's library")
def test_a_missing_driver_is_one_sentence(monkeypatch):
    monkeypatch.setenv("GLCONTEXT_LINUX_LIBEGL", "no-such-library.so")
    with pytest.raises(LipwrightError, match=r"needs OpenGL 3\.3.*libegl1"):
        draw(card())


@pytest.mark.skipif(sys.platform != "linux", reason="only EGL has a choice of devices")
def test_a_graphics_card_that_fails_gives_way_to_the_next(monkeypatch):
    create = glcontext.get_backend_by_name("egl")

    def first_is_off(device_index, **options):
        if device_index == 0:
            raise Exception("eglInitialize failed")
        return create(device_index=device_index - 1, **options)

    monkeypatch.setattr(glcontext, "get_backend_by_name", lambda _: first_is_off)
    assert draw(card(color=(0, 1, 0, 1)))[MIDDLE].argmax() == GREEN


@pytest.mark.parametrize("name", ["cool_banana.vrm", "made_ict_arkit_sparse.glb", "valid_Black_F_1_Casual.glb"])
def test_other_peoples_characters_are_framed_and_seen_to_speak(shared, name):
    puppet = load_puppet(shared / "characters" / name)
    opener = "aa" if "aa" in puppet.mapping.shapes else "jawOpen"
    with Offscreen(puppet, 160, 160) as screen:
        shut, opened = (screen.render(puppet.preview(opener, amount), 0).astype(int) for amount in (0, 1))
        near = Camera.framing(puppet.mouth_bounds)
        change = np.ptp([screen.render(puppet.preview(opener, amount), 0, near) for amount in (0, 0.5)], axis=0)
    assert (change[40:120, 40:120].max(axis=2) > 30).sum() > 500
    assert np.median(shut[60:100, 60:100].max(axis=2)) > shut[CORNER].max() + 40
    assert (np.abs(opened - shut).max(axis=2) > 40).sum() > 30


def test_a_draw_waits_while_another_thread_calls_opengl():
    """Two contexts that are called at once can crash llvmpipe."""
    puppet = load_puppet()
    with closing(OffscreenPool()) as pool:

        def draw():
            return pool.submit(puppet, lambda screen: screen.render(puppet.rest(), 0))

        draw().result()
        with CALLING, pytest.raises(TimeoutError):
            (picture := draw()).result(1)
        assert picture.result().shape == (1, 1, 3)
