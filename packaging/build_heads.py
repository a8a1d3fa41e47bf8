"""Build the named heads, or all, from MakeHuman's CC0 data, and their picture. docs/heads.md says what this needs."""

import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
from heads import build
from heads.cast import DESIGNS
from PIL import Image

from lipwright.assets import HEADS
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.take import Take
from lipwright.engine.formats.glb import write_character
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.offscreen import Offscreen

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "heads.jpg"
SPEAKING = {"jawOpen": 0.14, "mouthSmile": 0.3, "mouthUpperUp": 0.2, "cheekSquint": 0.2, "headYaw": 9, "eyeYaw": -9}


def portrait(name: str) -> np.ndarray:
    puppet, one = load_puppet(name), Fraction(1)
    pose = puppet.pose(Take.resting(one, one).with_curves(SPEAKING), range(1), one)
    with Offscreen(puppet, 400, 520, fine=True) as screen:
        return screen.render(pose, 0, Camera.framing(puppet.face_bounds).zoomed(1.3))


def main() -> None:
    for design in DESIGNS:
        if design.name in (sys.argv[1:] or HEADS):
            write_character(build(design), HEADS[design.name])
    Image.fromarray(np.hstack([portrait(name) for name in HEADS])).save(PICTURE, quality=88)


if __name__ == "__main__":
    main()
