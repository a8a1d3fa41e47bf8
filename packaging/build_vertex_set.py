"""Make a folder in the layout of BIWI and VOCASET, by retargeting GRID's tracked takes to the default head.

python packaging/build_vertex_set.py DATA OUT [WORK]
"""

import pickle
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile
import trimesh

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Direction
from lipwright.engine.face.channels import HEAD
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.progress import silently
from lipwright.engine.system.files import CACHE
from lipwright.engine.training.corpus.labels import tracks_of
from lipwright.engine.training.corpus.sources import grid

SUBJECTS, SENTENCES, RATE = ("s1", "s2", "s3", "s4"), 20, Fraction(25)
JOYFUL = 5
"""How many of each subject's last sentences get the procedural joy, and are labelled with it."""


def main(data: Path, output: Path, work: Path = CACHE / "training") -> None:
    puppet = load_puppet()
    skin = max(range(len(puppet.character.meshes)), key=lambda index: len(puppet.character.meshes[index].shapes))
    mesh = puppet.character.meshes[skin]
    for folder in ("wav", "vertices_npy"):
        (output / folder).mkdir(parents=True, exist_ok=True)
    trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False).export(output / "template.ply")
    (output / "templates.pkl").write_bytes(pickle.dumps(dict.fromkeys(SUBJECTS, mesh.vertices), 2))
    for subject in SUBJECTS:
        sources = [source for source in grid(data / "grid") if source.speaker == subject][:SENTENCES]
        for number, (source, take) in enumerate(tracks_of(sources, work, RATE, silently).items(), 1):
            joyful = number > SENTENCES - JOYFUL
            acted = Performance(VariantCurves.finished(take), Direction().with_emotions({"joy": joyful})).baked()
            poses = puppet.pose(acted.with_curves(dict.fromkeys(HEAD, 0.0)), range(len(take)), RATE)
            frames = [puppet.deform(poses, frame)[skin].ravel() for frame in range(len(take))]
            name = f"{subject}_e{number:02}" + "_joy" * joyful
            np.save(output / "vertices_npy" / name, frames)
            soundfile.write(output / "wav" / f"{name}.wav", load_recording(source.path).samples, SAMPLE_RATE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
