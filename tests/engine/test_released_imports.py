"""Programs that follow the released manual keep working."""

import ast

import pytest

IMPORTS = """
from lipwright.engine import Audio, Direction, Draw, ExportOptions, Line, Performer, Project, animate, generate
from lipwright.engine import export, load_project, load_puppet, load_recording, save_project, styles, transcribed
from lipwright.engine import blend, fit_style, load_style
from lipwright.engine.capture.expression import track_expression
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Correction, Direction, Gesture
from lipwright.engine.direction.borrow import with_expression_of, with_head_of
from lipwright.engine.layers.generation import generate, resample
from lipwright.engine.layers.performance import Performance
from lipwright.engine.models.draw import Draw
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.offscreen import Offscreen
"""


@pytest.mark.parametrize("statement", IMPORTS.strip().splitlines())
def test_an_import_of_the_released_manual_works(statement):
    names = {}
    exec(statement, names)
    assert all(callable(names[alias.name]) for alias in ast.parse(statement).body[0].names)
