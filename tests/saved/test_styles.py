"""Style files with and without habits. Never write these files again."""

from pathlib import Path

from lipwright.engine import load_style
from lipwright.engine.layers.habits import Habits

HERE = Path(__file__).parent


def test_a_style_keeps_its_habits():
    habits = Habits(yaw=1.5, pitch=0.5, roll=0.75, beats=1.25, brows=2, gaze=0.25, blinks=1.75, lopsided=-2)
    assert load_style(HERE / "style-1-habits.style").habits == habits


def test_a_style_without_habits_has_the_defaults():
    assert load_style(HERE / "style-1.style").habits == Habits()
