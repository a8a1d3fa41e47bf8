"""Write assets/heads/landmarks.safetensors: the tracker's landmarks on our own head, and how its shapes move them.

    python packaging/build_landmarks.py DATA [WORK]

The shapes of speech are then corrected to how the training speakers' landmarks move. The triangles are MediaPipe's.
Needs the train extra.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from mediapipe.tasks.python.vision import FaceLandmarksConnections
from PIL import Image
from safetensors.numpy import save_file
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from lipwright.engine.capture.geometry import EYE_SPAN, OUTER_EYE_CORNERS
from lipwright.engine.capture.solver import solve
from lipwright.engine.capture.tracker import Y_UP, Detections, find_face
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.channels import COLUMN, SHAPES, sides
from lipwright.engine.face.poses import Poses
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.offscreen import Offscreen
from lipwright.engine.system.files import CACHE
from lipwright.engine.training.corpus.labels import detections_of
from lipwright.engine.training.corpus.sources import SUBJECTS, grid
from lipwright.engine.video.mesh import FILE, LIPS
from lipwright.engine.video.rig import Placement

SIZE = 640
MILLIMETRES = 1000
AJAR = 0.25
"""Landmarks are matched to the skin with the jaw this far open, so that none is given to the wrong lip."""
DEPTH_WEIGHT = 0.3
NOSE_TIP = 4
SPEECH = ("jawOpen", "mouthClose", "mouthPucker", "mouthFunnel", "mouthStretch", "mouthUpperUp")
CLIPS = 16
PRIOR_DEVIATION = 0.02
"""A shape whose weight varies by less than this in speech is left mostly as our head has it."""


def tracked(puppet: Puppet, poses: Poses) -> Detections:
    with Offscreen(puppet, SIZE, SIZE) as screen, tempfile.TemporaryDirectory() as folder:
        Image.fromarray(screen.render(poses, 0)).save(picture := Path(folder, "head.png"))
        return find_face(picture)


def typical_face(puppet: Puppet) -> np.ndarray:
    seen = tracked(puppet, puppet.rest())
    points = seen.landmarks[0] @ seen.rotations[0]
    corners = points[list(OUTER_EYE_CORNERS)]
    return (points - corners.mean(0)) * EYE_SPAN / np.linalg.norm(corners[0] - corners[1])


def shape_offsets(puppet: Puppet) -> np.ndarray:
    meshes, ajar, camera = puppet.character.meshes, puppet.preview("jawOpen", AJAR), Camera.framing(puppet.face_bounds)
    skin = max((mesh for mesh in meshes if "browInnerUp" in mesh.shapes), key=lambda mesh: np.ptp(mesh.vertices[:, 1]))
    front = np.flatnonzero(skin.normals[:, 2] > 0)
    vertices = puppet.deform(ajar, 0)[meshes.index(skin)][front]
    pixels = np.array([camera.pixel(vertex, SIZE, SIZE) for vertex in vertices])
    depths = (vertices[:, 2] - vertices[:, 2].max()) * pixels[:, 0].std() / vertices[:, 0].std()
    landmarks = tracked(puppet, ajar).landmarks[0]
    landmarks = (landmarks - [0, 0, landmarks[NOSE_TIP, 2]]) * [1, -1, DEPTH_WEIGHT]
    _, nearest = KDTree(np.c_[pixels, depths * DEPTH_WEIGHT]).query(landmarks, k=3)
    offsets = np.zeros((len(SHAPES), len(skin.vertices), 3))
    for moved, name in zip(offsets, SHAPES, strict=True):
        if name in skin.shapes and not name.startswith("eye"):
            moved[skin.shapes[name].indices] = skin.shapes[name].offsets
    offsets = offsets[:, front[nearest]].mean(2) * MILLIMETRES
    for rows in (LIPS.above, LIPS.below):
        offsets[:, rows] = gaussian_filter1d(offsets[:, rows], 0.8, axis=2, mode="nearest")
    return offsets


def filmed(data: Path, work: Path, face: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (T, SHAPES) weights and (T, 478, 3) landmarks in the head's millimetres, each less its speaker's mean."""
    sources = [source for source in grid(data / "grid") if source.split == "train"]
    weights, points = [], []
    for speaker in SUBJECTS:
        clips = [
            detections_of(source, work) for source in [each for each in sources if each.speaker == speaker][:CLIPS]
        ]
        own = np.vstack([take.at(clip.times) for clip, take in zip(clips, solve(clips), strict=True)])[:, : len(SHAPES)]
        frames = [frame * Y_UP for clip in clips for frame in clip.landmarks]
        steady = np.array([Placement.fitted(frame, face).to_head(frame) for frame in frames])
        weights.append(own - own.mean(0))
        points.append(steady - steady.mean(0))
    return np.vstack(weights), np.vstack(points)


def corrected(offsets: np.ndarray, face: np.ndarray, weights: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Correct the shapes below the nose, by ridge regression on the motion that they leave unexplained."""
    used = weights[:, [COLUMN[sides(name)[0]] for name in SPEECH]]
    solver = np.linalg.solve(used.T @ used + len(used) * PRIOR_DEVIATION**2 * np.eye(len(SPEECH)), used.T)
    corrections = np.tensordot(solver, points - np.tensordot(weights, offsets, 1), 1)
    low = np.interp(face[:, 1:2], (-50, -20), (1, 0))
    left = np.interp(face[:, :1], (-12, 12), (0, 1))
    for name, correction in zip(SPEECH, corrections * low, strict=True):
        for side, share in zip(sides(name), (1,) if name in COLUMN else (left, 1 - left), strict=True):
            offsets[COLUMN[side]] += share * correction
    return offsets


def main(data: Path, work: Path = CACHE / "training") -> None:
    puppet = load_puppet()
    face = typical_face(puppet)
    triangles = np.reshape([edge.start for edge in FaceLandmarksConnections.FACE_LANDMARKS_TESSELATION], (-1, 3))
    arrays = {
        "rest": face.astype(np.float32),
        "shapes": corrected(shape_offsets(puppet), face, *filmed(data, work, face)).astype(np.float16),
        "triangles": triangles.astype(np.int16),
    }
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, FILE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
