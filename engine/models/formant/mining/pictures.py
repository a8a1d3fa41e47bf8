"""The pictures from mining: a heat map of lip gaps, and a contact sheet of the usable states."""

from fractions import Fraction

import numpy as np
from PIL import Image, ImageDraw

from ....face.channels import SHAPES
from ....face.puppet import Puppet
from ....face.take import Take
from ....progress import Progress, silently
from ....renderer.camera import Camera
from ....renderer.look import heat_colors
from ....renderer.offscreen import Offscreen
from .screening import Findings

ROW, FRAME, LEFT, TOP, RIGHT = 11, 3, 30, 26, 90
"""Pixels: a state's height, a frame's width, and the margins for labels."""
WIDEST_GAP = 16
FACE, ACROSS = (200, 230), 10


def heat_map(findings: Findings) -> Image.Image:
    """Draw the lip gap over time, with a row for each state. Blue is a closed mouth and red a wide one."""
    states, frames = findings.gaps.shape
    colours = heat_colors(0.25 + 0.75 * np.clip(findings.gaps.ravel() / WIDEST_GAP, 0, 1))
    cells = Image.fromarray((255 * colours).astype(np.uint8).reshape(states, frames, 3))
    picture = Image.new("RGB", (LEFT + FRAME * frames + RIGHT, TOP + ROW * states), "white")
    picture.paste(cells.resize((FRAME * frames, ROW * states), Image.Resampling.NEAREST), (LEFT, TOP))
    draw = ImageDraw.Draw(picture)
    title = f"The gap between the lips through the sample line, in each state: blue is 0 mm and red {WIDEST_GAP} mm"
    draw.text((LEFT, TOP / 2), title, "black", anchor="lm", font_size=13)
    for number, verdict in enumerate(findings.verdicts):
        middle = TOP + ROW * (number + 0.5)
        draw.text((LEFT - 4, middle), str(number), "black", anchor="rm", font_size=ROW)
        if verdict != "kept":
            draw.text((picture.width - RIGHT + 4, middle), verdict, "black", anchor="lm", font_size=ROW)
    return picture


def contact_sheet(findings: Findings, puppet: Puppet, progress: Progress = silently) -> Image.Image:
    """Draw the face of each state that was kept, with its number."""
    kept, (width, height) = findings.kept, FACE
    take = Take.resting(Fraction(len(kept)), Fraction(1))
    take.values[:, : len(SHAPES)] = findings.looks[kept]
    poses, camera = puppet.pose(take, range(len(kept)), take.rate), Camera.framing(puppet.face_bounds).zoomed(1.45)
    sheet = Image.new("RGB", (min(ACROSS, len(kept)) * width, -(-len(kept) // ACROSS) * height))
    with Offscreen(puppet, width, height) as offscreen:
        for index, number in enumerate(kept):
            progress("Drawing the sheet", index / len(kept))
            picture = Image.fromarray(offscreen.render(poses, index, camera))
            ImageDraw.Draw(picture).text((6, 4), str(number), font_size=20, stroke_width=2, stroke_fill="black")
            sheet.paste(picture, (index % ACROSS * width, index // ACROSS * height))
    return sheet
