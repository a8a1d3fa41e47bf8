"""Rendering, checked by its pixels."""

import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import glcontext
import numpy as np
import pytest
from PIL import Image

from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.character import Character, Joint, Material, Mesh, Shape
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.renderer import shadows
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.look import PLAIN, Look
from lipwright.engine.renderer.offscreen import Offscreen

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
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "EGL" not in name}
    result = subprocess.run([sys.executable, "-c", program], env=blind, capture_output=True, text=True)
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
