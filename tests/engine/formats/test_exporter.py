"""What holds for every format: a failure harms nothing, and inputs are never written over."""

import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import DEFAULT_HEAD, load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.formats import FORMATS, ExportOptions, export
from lipwright.engine.formats.common import staging
from lipwright.engine.progress import CancelledError

LARGE_FORMATS = ["fbx", "obj", "glb", "usda", "usdc", "abc", "pc2", "mdd", "mp4"]


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def short(frames, **options):
    return ExportOptions(fps=Fraction(25), end=Fraction(frames, 25), size=(64, 64), **options)


@pytest.fixture
def output(request, tmp_path):
    if request.param == "abc":
        request.getfixturevalue("alembic")
    return tmp_path / f"réplique{FORMATS[request.param].extension}"


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "line.wav", np.sin(np.arange(96_000) ** 1.2 / 200) / 2, 48_000)
    return load_recording(tmp_path / "line.wav")


@pytest.mark.parametrize("output", LARGE_FORMATS, indirect=True)
def test_a_cancel_or_a_full_disk_leaves_the_earlier_export_as_it_was(output, head, talking_take):
    resource = pytest.importorskip("resource")
    export(talking_take, output, head, short(2))
    before = contents(output.parent)

    def cancel(task, done):
        if done > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        export(talking_take, output, head, short(3), progress=cancel)
    assert contents(output.parent) == before

    # A limit on the size of files makes writes fail as a full disk does: early on, and at the very end.
    limits, size = resource.getrlimit(resource.RLIMIT_FSIZE), max(len(data or b"") for data in before.values())
    for room in (size // 2, size - 10):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
            with pytest.raises(LipwrightError, match="could not be written"):
                export(talking_take, output, head, short(2))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert contents(output.parent) == before


def test_a_failure_while_moving_a_sequence_into_place_is_undone(head, talking_take, tmp_path, monkeypatch):
    export(talking_take, tmp_path / "a.obj", head, short(4, unit="cm"))
    before, move = contents(tmp_path), Path.replace

    def locked(source, target):
        if source == tmp_path / "a.0002.obj":
            raise PermissionError(13, "In use by another program")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(LipwrightError, match="In use"):
        export(talking_take, tmp_path / "a.obj", head, short(2))
    assert contents(tmp_path) == before


def test_a_crash_leaves_only_a_hidden_folder_which_a_later_export_clears(head, talking_take, tmp_path, monkeypatch):
    export(talking_take, tmp_path / "a.obj", head, short(2))
    before = contents(tmp_path)
    script = """
import os, sys
from fractions import Fraction
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.take import Take
from lipwright.engine.formats import export
take = Take.resting(Fraction(1), Fraction(50))
export(take, sys.argv[1], load_puppet(), progress=lambda _, n: n > 0.1 and os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a.obj"], check=False).returncode == 9
    assert {path: data for path, data in contents(tmp_path).items() if not str(path).startswith(".")} == before
    (remains,) = tmp_path.glob(".*/new")
    later = remains.stat().st_mtime + 2 * staging.ABANDONED_AFTER
    monkeypatch.setattr(staging.time, "time", lambda: later)
    export(talking_take, tmp_path / "a.obj", head, short(2))
    assert contents(tmp_path) == before


def test_a_sequence_too_large_for_the_disk_is_refused_at_once(head, talking_take, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=10**7))
    with pytest.raises(LipwrightError, match=r"needs about \d+ MB, and its disk has 10 MB free"):
        export(talking_take, tmp_path / "a.obj", head)


def test_no_input_is_written_over_under_any_name(talking_take, recording, tmp_path):
    puppet = load_puppet(shutil.copy(DEFAULT_HEAD, tmp_path / "head.glb"))
    (tmp_path / "rig.json").write_text("{}")
    (tmp_path / "link.glb").hardlink_to(tmp_path / "head.glb")
    before, options = contents(tmp_path), short(1, format="glb")
    for name in ("head.glb", "link.glb", "line.wav", "rig.json", "new/../head.glb"):
        with pytest.raises(LipwrightError, match="one of this export's inputs"):
            export(talking_take, tmp_path / name, puppet, options, recording, inputs=[tmp_path / "rig.json"])
    assert before.items() <= contents(tmp_path).items()


def test_audio_beside_is_the_ranges_own_and_spares_the_recording(head, talking_take, recording, tmp_path):
    original, _ = soundfile.read(recording.path)
    for start in (Fraction(1, 2), Fraction(1)):
        options = ExportOptions(start=start, end=Fraction(3, 2), audio=True)
        written = export(talking_take, tmp_path / "line.glb", head, options, recording)
        assert [path.name for path in written] == ["line.glb", "line-2.wav"]
        sound, rate = soundfile.read(written[1])
        assert sound == pytest.approx(original[int(start * rate) : 72_000], abs=1e-4)
    assert np.array_equal(soundfile.read(recording.path)[0], original)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.blend", {}, "names no format"),
        ("a.fbx", {"format": "dae"}, "no format called 'dae'"),
        ("a.fbx", {"unit": "yard"}, "no unit called 'yard'"),
        ("a.fbx", {"preset": "max"}, "no preset called 'max'"),
        ("a.fbx", {"fps": 0}, "A frame rate"),
        ("a.fbx", {"tolerance": float("nan")}, "A tolerance"),
        ("a.fbx", {"start": Fraction(2)}, "holds no frame"),
        ("a.fbx", {"audio": True}, "no recording"),
        ("a.mp4", {"size": (101, 100)}, "even numbers"),
        ("", {"format": "fbx"}, "is a folder"),
    ],
)
def test_bad_choices_get_a_sentence(name, options, message, head, talking_take, tmp_path):
    with pytest.raises(LipwrightError, match=message):
        export(talking_take, tmp_path / name, head, ExportOptions(**options))
    assert not contents(tmp_path)


@given(st.fractions(1, 240, max_denominator=1001), st.fractions(1, 99), st.fractions(1, 99))
def test_adjoining_ranges_share_out_the_frames(rate, cut, more):
    first, second = (options.frames(cut + more, rate) for options in (ExportOptions(end=cut), ExportOptions(start=cut)))
    assert (first.start, first.stop) == (0, second.start)
    assert (second.stop - 1) / rate < cut + more <= second.stop / rate


def test_a_choice_overrides_its_preset_and_only_files_that_say_so_are_z_up():
    fbx, obj = (ExportOptions(preset="unreal", unit="mm").settled(FORMATS[name]) for name in ("fbx", "obj"))
    assert (fbx.unit, fbx.up, obj.up, fbx.fps) == ("mm", "z", "y", 30)


def test_listing_the_formats_loads_no_heavy_library():
    script = "import sys, lipwright.engine.formats; print({'av', 'scipy', 'pxr', 'PIL', 'OpenGL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
