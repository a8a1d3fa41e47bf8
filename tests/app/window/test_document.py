from fractions import Fraction
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipwright.app.window.document import Document, Recipe
from lipwright.app.window.line import Line
from lipwright.engine.audio.recording import Recording
from lipwright.engine.face.take import Take

LINES = [Line(Recording(Path(f"{n}.wav"), None, np.zeros(1), Fraction(n)), 1, np.zeros(1), 1, None) for n in (1, 2)]
STEPS = {
    "open": lambda document, n: document.history.do("open", "recipe", Recipe(LINES[n % 2], "a")),
    "style": lambda document, n: document.revise("style", style="abc"[n % 3]),
    "resample": lambda document, n: document.resample(),
    "rate": lambda document, n: document.history.do("rate", "rate", Fraction(24 + n)),
    "finish": lambda document, n: document.add_take(document.recipe, Take.resting(document.duration, Fraction(50))),
    "undo": lambda document, n: document.history.undo(),
    "redo": lambda document, n: document.history.redo(),
}


@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 5)), max_size=40))
def test_any_walk_undoes_and_redoes_and_loses_no_take(walk):
    document = Document()
    STEPS["open"](document, 0)
    first, made = (document.recipe, document.rate), {}
    for step, number in walk:
        STEPS[step](document, number)
        assert made.items() <= document.takes.items()
        assert step != "resample" or document.take is None
        assert document.shown is None or document.shown.line is document.line
        assert document.take is None or document.shown == document.recipe
        made = document.takes

    last, count = (document.recipe, document.rate), len(document.history.done)
    for move, expected in ((document.history.undo, first), (document.history.redo, last)):
        for _ in range(count):
            move()
        assert (document.recipe, document.rate) == expected
