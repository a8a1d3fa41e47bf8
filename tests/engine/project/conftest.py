from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import soundfile

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Correction, Direction, Gesture
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.models.draw import Draw
from lipwright.engine.project import Audio, Doubt, Line, Marker, Project, Word, recovery
from lipwright.engine.project.file import save_project


@pytest.fixture(autouse=True)
def own_recovery_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(folder))
    if not recovery.recovery_folder().is_relative_to(folder):
        pytest.skip("this system's data folder cannot be moved for a test")


@pytest.fixture(scope="session")
def head():
    return load_puppet()


@pytest.fixture
def make_line(tmp_path, make_talking_take):
    """Makes a line of two variants, whose recording is seeded noise at 48 kHz."""

    def make(name="audio/hello.wav", seconds=2, seed=0):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(seed).uniform(-0.5, 0.5, round(48_000 * seconds)), 48_000)
        line = Line.of(Audio.of(load_recording(path)))
        for draw in (Draw(seed=seed), Draw("bold", seed + 1, 4, 1.5)):
            line = line.with_new_variant(draw, add_idle_motion(make_talking_take(seconds), draw.seed))
        return line

    return make


@pytest.fixture
def line(make_line):
    return make_line()


@pytest.fixture
def project(make_line, head):
    """Two lines, of which the first has something in every field."""
    first = make_line()
    direction = (
        Direction()
        .with_key("joy", 0.2, 0.1)
        .with_key("joy", 1.5, 0.9)
        .with_key("jawOpen", 1.0, 0.2, "add")
        .with_event(Gesture("nod", 0.5, 1.4))
        .with_event(Correction("PP", 0.95, 1.05))
        .with_event(first.variant.generated.pin(0.6))
        .with_blink(0.7)
        .with_key("snap", 1.0, 0.5, tangents=(0, 1))
        .with_emphasis(0.25, 0.75, 0.6, "Ba,")
        .with_retiming((1.2, 1.3), (1.1, 1.25))
    )
    first = replace(
        first.with_trim(Fraction(1, 3), 1.9)
        .with_offset(1 / 24)
        .with_handles(0.5, 0.25)
        .with_handle_modes("hold", "ease"),
        name="Héllo, 世界",
        audio=replace(first.audio, channel=1, timecode=Fraction(36_000)),
        direction=direction,
        transcript="Ba, boo!",
        words=(Word("Ba,", 0.25, 0.75), Word("boo!", 0.75, 1.25, sure=False)),
        markers=(Marker(1.0, "<b>beat</b>"),),
        doubts=(Doubt(0.7, "Check the blink."),),
    ).with_variant(replace(first.variants[0], name="Keeper", starred=True))
    mapping = head.mapping.with_shapes("browInnerUp", {"browInnerUp": 0.5})
    lines = (first, make_line("audio/bye.wav", 1, seed=5))
    return Project(lines, None, mapping, Fraction(30_000, 1001), start_frame=1001, drop_frame=True)


@pytest.fixture
def saved(project, tmp_path):
    save_project(project, tmp_path / "scene.lipwright")
    return tmp_path / "scene.lipwright"
