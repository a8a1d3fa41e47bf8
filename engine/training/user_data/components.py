"""A vertex set as a character whose shapes are its principal components, and as training lines in ARKit's channels.

Each channel is mapped to a mix of components. So any take can drive the character, and a model trained on the set can
drive any character.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...capture.solver import retimed
from ...characters.assembly import bind, smooth_normals, sparse_shape, unskinned
from ...direction import Direction
from ...errors import LipwrightError
from ...face.channels import SHAPES, columns, sides
from ...face.character import Character, Joint, Material, Mesh
from ...face.lips import find_lips
from ...face.mapping import LARGEST_GAIN, Mapping
from ...face.reference import lip_gap
from ...layers.performance import Performance
from ...layers.variant_curves import VariantCurves
from ...models.draw import Draw
from ...models.frames import FRAME_RATE
from ...models.performer import Performer
from ...progress import Progress
from .anatomy import FaceRegions, given_triangles, guessed_triangles
from .channel_shapes import factorise, opening_of, upper_face_guess
from .lines import TrainingLine
from .vertices import Scan, frame_rate, some_frames

MOST_COMPONENTS, ENOUGH = 32, 0.9995
HEADROOM = 1.5
WIDE_OPEN = 30
"""Millimetres of gap, at which the lips are looked for."""
CLAY = Material("clay", (0.55, 0.42, 0.36, 1), double_sided=True)


def read_components(
    folder: Path, scans: Sequence[Scan], base_model: Performer, progress: Progress, announce: Callable[[str], None]
) -> tuple[list[TrainingLine], Character]:
    """Return the lines and the character: the first subject's face, with shapes from the training scans alone."""
    if not (training := [scan for scan in scans if scan.split == "train"]):
        raise LipwrightError(f"Every sequence in {folder} is held out, so there is none to train on.")
    sample, rate = some_frames(training), frame_rate(training)
    anatomy = FaceRegions.of(folder, training[0].template, sample)
    template, shapes = anatomy.metres * training[0].template, principal_components(sample)

    guided, parts, energy = [], [], 0.0
    for index, scan in enumerate(scans):
        progress("Analysing the audio", index / len(scans))
        guided.append(base_model_line(scan, base_model, len(scan) / rate))
        offsets, times = anatomy.metres * scan.offsets(), np.arange(len(guided[-1].seen)) / FRAME_RATE
        parts.append(retimed(np.tensordot(offsets, shapes, ((1, 2), (1, 2))), np.arange(len(offsets)) / rate, times))
        energy += float(np.vdot(offsets, offsets)) * len(times) / len(offsets)
    amounts, guide = np.concatenate(parts), np.concatenate([line.weights for line in guided])
    for name, curve in upper_face_guess(amounts, shapes[:, anatomy.regions["upper_face"], 1]).items():
        guide[:, columns(sides(name))] = curve[:, None]

    opened = template + np.tensordot(WIDE_OPEN * opening_of(amounts, lip_gap(guide)), shapes, 1)
    if (triangles := given_triangles(folder, len(template))) is None:
        announce(f"No OBJ or PLY file in {folder} has the template's vertices, so the character's surface is guessed.")
        triangles = guessed_triangles(template, opened)
    lips = find_lips(template.T, opened.T, triangles)
    gaps = np.array([lips.gap(shape[:, 1]) for shape in shapes]) if lips else None
    learned = np.concatenate([line.seen & (line.split == "train") for line in guided])
    weights, basis = factorise(amounts, guide, learned, gaps)
    kept = (np.square(amounts).sum() - np.square(amounts - weights @ basis).sum()) / energy
    announce(f"At {rate} fps, {len(shapes)} components and their mapping keep {min(kept, 1):.1%} of the motion.")

    # Weights cannot be negative, so a component is two shapes. The full weight of each lies beyond the data.
    shapes, basis = np.concatenate([shapes, -shapes]), np.hstack([basis, -basis]).clip(0)
    reach = np.maximum(HEADROOM * (weights @ basis).max(0), basis.max(0) / (LARGEST_GAIN - 1) + 1e-6)
    by_line = np.split(weights, np.cumsum(list(map(len, parts)))[:-1])
    lines = [replace(line, weights=own) for line, own in zip(guided, by_line, strict=True)]
    return lines, character_of(template, triangles, reach[:, None, None] * shapes, basis / reach)


def base_model_line(scan: Scan, base_model: Performer, seconds: float) -> TrainingLine:
    speech = base_model.listen(scan.recording)
    said = VariantCurves.finished(base_model.sample(speech, Draw(steps=1)))
    take = Performance(said, Direction().with_emotions(scan.label.mix)).baked()
    return TrainingLine(scan.label, scan.split, scan.recording, speech, take[SHAPES], take.times <= seconds)


def principal_components(offsets: np.ndarray) -> np.ndarray:
    """Return unit components about the template, not the mean, so that zero weights give the face at rest."""
    flat = offsets.reshape(len(offsets), -1)
    energies, mixes = np.linalg.eigh((flat @ flat.T).astype(np.float64))
    energies, mixes = energies[::-1], mixes[:, ::-1]
    count = min(int(np.searchsorted(energies.cumsum(), ENOUGH * energies.sum())) + 1, MOST_COMPONENTS)
    return np.tensordot((mixes[:, :count] / np.sqrt(energies[:count])).T.astype(np.float32), offsets, 1)


def character_of(template: np.ndarray, triangles: np.ndarray, shapes: np.ndarray, gains: np.ndarray) -> Character:
    """Build the character.

    `shapes` has all components positive and then all negative, and `gains` is (SHAPES, shapes).
    """
    names = [f"component{number:02}_{way}" for way in ("plus", "minus") for number in range(1, len(shapes) // 2 + 1)]
    mapping = Mapping(
        {
            channel: {name: gain for name, gain in zip(names, row.round(6).tolist(), strict=True) if gain}
            for channel, row in zip(SHAPES, gains, strict=True)
            if row.any()
        },
        {"head": "head"},
    )
    # Readers drop a vertex that is in no triangle, which would renumber the rest.
    loose = np.setdiff1d(np.arange(len(template)), triangles)
    triangles = np.vstack([triangles, np.repeat(loose[:, None], 3, 1)])
    mesh = Mesh(
        "face",
        template,
        triangles,
        smooth_normals(template, triangles),
        np.zeros((len(template), 2)),
        CLAY,
        *unskinned(len(template)),
        dict(zip(names, map(sparse_shape, shapes), strict=True)),
    )
    pivot = np.eye(4)
    pivot[:3, 3] = template.min(0) + np.ptp(template, axis=0) * (0.5, 0.25, 0.3)
    return Character(
        "face", (bind(mesh, [0], np.eye(4)[None]),), (Joint("head", None, pivot),), mapping=mapping.to_json()
    )
