"""Draw the contact sheet in docs/directing.md: the default head in each emotion at full strength."""

from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import CONTROLS, EMOTIONS, Direction
from lipwright.engine.face.take import Take
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.offscreen import Offscreen

OUTPUT = Path(__file__).parents[1] / "docs" / "images" / "emotions.jpg"
WIDTH, HEIGHT, COLUMNS = 320, 360, 4
VOICE = 0.6
"""A speaker's typical vocal level between stressed syllables."""


def main() -> None:
    puppet = load_puppet()
    camera = Camera.framing(puppet.face_bounds).zoomed(1.25)
    moment = VariantCurves.of(Take.resting(Fraction(1), Fraction(1)), {"voice": np.array([VOICE])})
    sheet = Image.new("RGB", (COLUMNS * WIDTH, len(EMOTIONS) // COLUMNS * HEIGHT))
    with Offscreen(puppet, WIDTH, HEIGHT) as offscreen:
        for index, name in enumerate(EMOTIONS):
            poses = puppet.pose(Performance(moment, Direction().with_value(name, 1)), range(1), moment.rate)
            picture = Image.fromarray(offscreen.render(poses, 0, camera))
            ImageDraw.Draw(picture).text((8, 6), CONTROLS[name].title, font_size=16)
            sheet.paste(picture, (index % COLUMNS * WIDTH, index // COLUMNS * HEIGHT))
    OUTPUT.parent.mkdir(exist_ok=True)
    sheet.save(OUTPUT, quality=88)


if __name__ == "__main__":
    main()
