"""Giving a head shapes in the window."""

import numpy as np
import trimesh
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QPushButton

from lipwright.engine.rigging import landmarks
from lipwright.engine.rigging.clicks import CLICKS
from lipwright.engine.rigging.template import template


def test_a_bare_mesh_is_offered_a_rig_and_gets_it_from_clicks(user, tmp_path, monkeypatch):
    ours, dialog = template(), user.window.rigging.dialog
    trimesh.Trimesh(ours.points, ours.surface.triangles, process=False).export(mesh := tmp_path / "bare.ply")
    before = mesh.read_bytes()
    monkeypatch.setattr(landmarks, "detect", lambda *_: None)
    user.drop(mesh)
    user.settle()
    assert user.notice() == "bare.ply has no shapes that can speak."
    user.click(next(each for each in user.window.notice.findChildren(QPushButton) if each.text() == "Rig it…"))
    user.settle()
    assert dialog.summary.text().startswith("No human face was found.") and not dialog.start.isEnabled()

    low, high = ours.points[:, :2].min(axis=0), ours.points[:, :2].max(axis=0)
    points = landmarks.our_landmarks()[[left for left, _ in CLICKS.values()], :2]
    places = (points - (low + high) / 2) * (1, -1) / (1.1 * np.max(high - low))
    for wanted, (x, y) in zip(CLICKS, places, strict=True):
        assert dialog.summary.text().endswith(f"Click {wanted}.")
        frame = dialog.picker.picture_rect()
        user.click(dialog.picker, (frame.center() + QPointF(x, y) * frame.width()).toPoint())
    user.window.rigging.working.cancel()
    assert dialog.summary.text().startswith("Cancelled") and dialog.preview.image.isNull()

    user.click(dialog.start)
    user.settle()
    assert dialog.summary.text().startswith("Added 52 shapes") and not dialog.preview.image.isNull()
    user.click(dialog.start)
    user.settle()
    assert user.document.project.character.path == tmp_path / "bare rigged.glb" and user.document.puppet.speaks
    assert mesh.read_bytes() == before and not dialog.isVisible()
