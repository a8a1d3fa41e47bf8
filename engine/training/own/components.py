"""A vertex set as a character whose shapes are its principal components, and as lines in ARKit's terms.

Each channel is mapped to the mix of components that goes with it. So the character wears any take, and a model trained
on the set drives any character.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ...capture.solver import retimed
from ...characters.assembly import bind, smooth_normals, sparse_shape, unskinned
from ...direction import Direction
from ...errors import LipwrightError
from ...face.channels import COLUMN, SHAPES, sides
from ...face.character import Character, Joint, Material, Mesh
from ...face.mapping import LARGEST_GAIN, Mapping
from ...layers.generated import Generated
from ...layers.performance import Performance
from ...models.draw import Draw
from ...models.performer import Performer
from ...progress import Progress
from .anatomy import Anatomy, given_triangles, guessed_triangles
from .lines import Line
from .meanings import find_meanings, upper_face_guess
from .vertices import Scan, frame_rate, some_frames

MOST_COMPONENTS, ENOUGH = 32, 0.9995
HEADROOM = 1.5
"""How far beyond the data a shape reaches."""
CLAY = Material("clay", (0.55, 0.42, 0.36, 1), double_sided=True)


def read_components(
    folder: Path, scans: Sequence[Scan], tutor: Performer, progress: Progress, announce: Callable[[str], None]
) -> tuple[list[Line], Character]:
    """The character has the face of the first subject. Nothing about it is learned from a held-out scan."""
    if not (training := [scan for scan in scans if scan.split == "train"]):
        raise LipwrightError(f"Every sequence in {folder} is held out, so there is none to train on.")
    template, sample, rate = training[0].template, some_frames(training), frame_rate(training)
    anatomy = Anatomy.of(folder, template, sample)
    directions = principal_components(sample.reshape(len(sample), -1))
    shapes = directions.reshape(len(directions), -1, 3)

    speeches, guides, amounts, seen, energy = [], [], [], [], 0.0
    for index, scan in enumerate(scans):
        progress("Listening", index / len(scans))
        speeches.append(tutor.listen(scan.recording))
        said = Generated.finished(tutor.sample(speeches[-1], Draw(steps=1)))
        guides.append(Performance(said, Direction().with_emotions(scan.label.mix)).baked()[SHAPES])
        offsets, times = anatomy.metres * scan.offsets().reshape(len(scan), -1), said.take.times
        amounts.append(retimed(offsets @ directions.T, np.arange(len(offsets)) / rate, times))
        seen.append(times <= len(offsets) / rate)
        energy += float(np.vdot(offsets, offsets)) * len(times) / len(offsets)

    amount, guide, lengths = np.concatenate(amounts), np.concatenate(guides), list(map(len, guides))
    for name, curve in upper_face_guess(amount, shapes[:, anatomy.regions["upper_face"], 1]).items():
        guide[:, [COLUMN[side] for side in sides(name)]] = curve[:, None]
    learned = np.concatenate(seen) & np.repeat([scan.split == "train" for scan in scans], lengths)
    weights, meanings = find_meanings(amount, guide, learned)
    lost = energy - np.square(amount).sum() + np.square(amount - weights @ meanings).sum()
    announce(f"At {rate} fps, {len(shapes)} components and their mapping keep {1 - lost / energy:.1%} of the motion.")

    if (triangles := given_triangles(folder, len(template))) is None:
        announce(f"No OBJ or PLY file in {folder} has the template's vertices, so the character's surface is guessed.")
        triangles = guessed_triangles(template, sample[np.square(sample).sum((1, 2)).argmax()])
    reach = np.maximum(np.abs(amount).max(0), (np.abs(meanings) * weights.max(0)[:, None]).max(0))
    reach = np.maximum(HEADROOM * reach, np.abs(meanings).max(0) / (LARGEST_GAIN - 1))
    character = character_of(anatomy.metres * template, triangles, reach[:, None, None] * shapes, meanings / reach)
    parts = zip(scans, speeches, np.split(weights, np.cumsum(lengths)[:-1]), seen, strict=True)
    return [Line(scan.label, scan.split, scan.recording, *rest) for scan, *rest in parts], character


def principal_components(offsets: np.ndarray) -> np.ndarray:
    """Unit rows. They are taken about the template and not the mean, so that no weight is the face at rest."""
    energies, mixes = np.linalg.eigh((offsets @ offsets.T).astype(np.float64))
    energies, mixes = energies[::-1], mixes[:, ::-1]
    count = min(int(np.searchsorted(energies.cumsum(), ENOUGH * energies.sum())) + 1, MOST_COMPONENTS)
    return (mixes[:, :count] / np.sqrt(energies[:count])).T.astype(np.float32) @ offsets


def character_of(template: np.ndarray, triangles: np.ndarray, shapes: np.ndarray, gains: np.ndarray) -> Character:
    """Weights cannot be negative, so a component is two shapes. `gains` is `SHAPES` by components."""
    names = [f"component{number:02}_{way}" for way in ("plus", "minus") for number in range(1, len(shapes) + 1)]
    mapping = Mapping(
        {
            channel: dict(zip(names, np.r_[row, -row].round(6).tolist(), strict=True))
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
        dict(zip(names, map(sparse_shape, np.concatenate([shapes, -shapes])), strict=True)),
    )
    pivot = np.eye(4)
    pivot[:3, 3] = template.min(0) + np.ptp(template, axis=0) * (0.5, 0.25, 0.3)
    return Character(
        "face", (bind(mesh, [0], np.eye(4)[None]),), (Joint("head", None, pivot),), mapping=mapping.to_json()
    )
