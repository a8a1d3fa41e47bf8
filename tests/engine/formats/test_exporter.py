"""What holds for every format: a failure harms nothing, and inputs are never written over."""

import itertools
import os
import shutil
import subprocess
import sys
import weakref
from dataclasses import replace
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
from lipwright.engine.formats.common import drafts
from lipwright.engine.formats.common.rig import rig_of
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


def test_at_no_moment_of_moving_in_does_a_mixed_or_partial_sequence_have_its_first_frame(
    head, talking_take, make_talking_take, tmp_path, monkeypatch
):
    def frames():
        return {path.name: path.stat().st_ino for path in tmp_path.glob("*.obj")}

    export(talking_take, tmp_path / "a.obj", head, short(3))
    moments, move = [frames()], Path.replace
    monkeypatch.setattr(Path, "replace", lambda source, target: (move(source, target), moments.append(frames())))
    export(make_talking_take(0.08), tmp_path / "a.obj", head, ExportOptions(fps=25))
    old, *between, new = moments
    assert (len(old), len(new)) == (3, 2)
    assert all(now in (old, new) for now in between if "a.0001.obj" in now)
    assert all(now.items() <= old.items() or now.items() <= new.items() for now in between)


@pytest.mark.parametrize("moves", [1, 2, 3])
def test_ctrl_c_after_any_move_leaves_an_export_and_its_sound_of_one_age(
    moves, head, talking_take, recording, tmp_path, monkeypatch
):
    path = tmp_path / "a.csv"
    old = [file.read_bytes() for file in export(talking_take, path, head, short(2, audio=True), recording)]
    counter, move = itertools.count(1), Path.replace

    def interrupted(source, target):
        move(source, target)
        if next(counter) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        export(talking_take, path, head, short(3, audio=True), recording)
    assert (path.read_bytes() == old[0]) == ((tmp_path / "a.wav").read_bytes() == old[1]) == (moves < 3)


def test_what_a_kill_leaves_is_cleared_by_the_next_export_and_work_in_hand_is_not(head, talking_take, tmp_path):
    script = """
import os, pathlib, sys
from lipwright.engine.formats.common.staging import Staging
with (staging := Staging(pathlib.Path(sys.argv[1]))).opened():
    (staging.folder / "a.fbx").write_text("half")
    os._exit(9)
"""
    in_hand = drafts.draft_folder(tmp_path)
    with drafts.in_use(in_hand):
        subprocess.run([sys.executable, "-c", script, tmp_path / "a.fbx"], check=False)
        far, far_and_old = (tmp_path / f"{drafts.PREFIX}another-machine-{number}" for number in (1, 2))
        far.mkdir()
        far_and_old.mkdir()
        os.utime(far_and_old, (0, 0))
        assert len(list(tmp_path.iterdir())) == 4
        drafts._sweep.cache_clear()
        [path] = export(talking_take, tmp_path / "b.tsv", head)
        assert set(tmp_path.iterdir()) == {in_hand.parent, far, path}


def test_a_read_only_file_or_a_pipe_is_not_replaced(head, talking_take, tmp_path):
    (tmp_path / "a.tsv").touch(0o444)
    with pytest.raises(LipwrightError, match="is read-only"):
        export(talking_take, tmp_path / "a.tsv", head)
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "b.tsv")
        with pytest.raises(LipwrightError, match="a device or a pipe"):
            export(talking_take, tmp_path / "b.tsv", head)


@pytest.mark.parametrize("output", FORMATS, indirect=True)
def test_a_name_with_an_umlaut_is_not_garbled(output, head, talking_take, recording):
    path = output.with_stem("Tür 台詞")
    options = short(1, audio=True, animation_only=True)
    main, *_, sound = export(talking_take, path, head, options, recording)
    assert (main.name.replace(".0001", ""), sound.name) == (path.name, "Tür 台詞.wav")
    assert {main.name, sound.name} <= {file.name for file in path.parent.iterdir()}


def test_a_scene_of_several_characters_keeps_each_ones_rig_for_as_long_as_it_lives(head):
    cast = [replace(head.character, meshes=head.character.meshes[-1:]) for _ in range(3)]
    rigs = [weakref.ref(rig_of(character, "y", 1.0)) for character in cast]
    assert [rig_of(character, "y", 1.0) for character in cast] == [rig() for rig in rigs]
    cast.clear()
    assert not any(rig() for rig in rigs)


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


@pytest.mark.parametrize("output", LARGE_FORMATS, indirect=True)
def test_a_3d_file_or_a_video_is_replaced_only_while_it_is_as_lipwright_wrote_it(output, head, talking_take):
    export(talking_take, output, head, short(2))
    main, *_ = export(talking_take, output, head, short(1))
    written = main.read_bytes()
    edited = bytearray(written)
    edited[len(edited) // 2] ^= 1
    main.write_bytes(edited)
    before = contents(output.parent)
    with pytest.raises(LipwrightError, match="has been changed since"):
        export(talking_take, output, head, short(1))
    assert contents(output.parent) == before
    export(talking_take, output, head, short(1), force=True)
    assert main.read_bytes() != edited


@pytest.mark.parametrize("form", [None, "json"])
def test_a_users_character_is_not_replaced_but_an_empty_file_is(form, head, talking_take, tmp_path):
    mine = Path(shutil.copy(DEFAULT_HEAD, tmp_path / "mine.glb"))
    with pytest.raises(LipwrightError, match="not a file that Lipwright wrote"):
        export(talking_take, mine, head, short(1, format=form))
    assert mine.read_bytes() == DEFAULT_HEAD.read_bytes()
    mine.write_bytes(b"")
    export(talking_take, mine, head, short(1, format=form))
    assert mine.stat().st_size


def test_an_export_is_known_after_a_move_and_when_its_character_was_an_export(head, talking_take, tmp_path):
    [first] = export(talking_take, tmp_path / "first.glb", head, short(1))
    [second] = export(talking_take, tmp_path / "second.glb", load_puppet(first), short(1))
    moved = second.rename(tmp_path / "moved.glb")
    before = moved.read_bytes()
    export(talking_take, moved, head, short(2))
    assert moved.read_bytes() != before and set(tmp_path.iterdir()) == {first, moved}


def test_a_file_that_is_saved_during_an_export_is_kept(head, talking_take, tmp_path):
    path = tmp_path / "a.fbx"
    with pytest.raises(LipwrightError, match="not a file that Lipwright wrote"):
        export(talking_take, path, head, short(1, animation_only=True), progress=lambda *_: path.write_text("mine"))
    assert path.read_text() == "mine"


def test_edited_side_files_are_kept(head, talking_take, recording, tmp_path):
    def names():
        written = export(talking_take, tmp_path / "a.pc2", head, short(1, audio=True), recording)
        return sorted(file.name for file in written if file.parent == tmp_path)

    assert names() == names() == ["a.mtl", "a.obj", "a.pc2", "a.wav"]
    edited = {file: file.read_bytes() + b"\n\n" for file in (tmp_path / f"a.{kind}" for kind in ("mtl", "obj", "wav"))}
    for file, content in edited.items():
        file.write_bytes(content)
    assert names() == ["a-2.mtl", "a-2.obj", "a-2.wav", "a.pc2"]
    assert {file: file.read_bytes() for file in edited} == edited


@pytest.mark.parametrize("output", FORMATS, indirect=True)
def test_no_export_names_a_folder_of_the_users(output, talking_take, recording, tmp_path):
    puppet = load_puppet(shutil.copy(DEFAULT_HEAD, tmp_path))
    for file in export(talking_take, output, puppet, short(1, audio=True), recording):
        assert tmp_path.name.encode() not in file.read_bytes()


@pytest.mark.parametrize(("held", "code"), [("a.csv", 5), ("a.wav", 32)])
def test_a_file_that_windows_holds_open_is_named(held, code, head, talking_take, recording, tmp_path, monkeypatch):
    export(talking_take, tmp_path / "a.csv", head, short(1, audio=True), recording)
    before, move = contents(tmp_path), Path.replace

    def as_on_windows(source, target):
        if tmp_path / held in (source, target):
            error = PermissionError(13, "Access is denied")
            error.winerror = code
            raise error
        return move(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(LipwrightError, match=f"Another program has {held} open"):
        export(talking_take, tmp_path / "a.csv", head, short(2, audio=True), recording)
    assert contents(tmp_path) == before
