import pytest

from lipwright.engine import ExportOptions, LipwrightError
from lipwright.engine.formats.common.signature import SIGNATURE
from lipwright.engine.jobs.folder import folder_lines
from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import Options


def outputs(folder, output, **export):
    """Each line's output, or its error."""
    lines = folder_lines(folder, output, Options(export=ExportOptions(**export)))
    return [line.output.relative_to(output).as_posix() if isinstance(line, Job) else line.error for line in lines]


def test_the_tree_is_mirrored_less_what_is_hidden_or_no_recording(tmp_path, record):
    for name in ("b.WAV", "act 1/sc.010.Mov", "._b.wav", ".trash/c.wav", "script.txt", "a.flac"):
        record(f"in/{name}")
    assert outputs(tmp_path / "in", tmp_path / "out") == ["a.fbx", "act 1/sc.010.fbx", "b.fbx"]


def test_recordings_with_one_stem_keep_their_extensions(tmp_path, record):
    for name in ("take.wav", "Take.mp3", "other/take.wav"):
        record(f"in/{name}")
    assert outputs(tmp_path / "in", tmp_path / "out", format="tsv") == [
        "Take.mp3.tsv",
        "other/take.tsv",
        "take.wav.tsv",
    ]


def test_names_that_differ_only_in_case_do_not_share_an_output(tmp_path, record):
    if record("in/A.wav").samefile(record("in/a.wav")):
        pytest.skip("this disk ignores letter case")
    first, second = outputs(tmp_path / "in", tmp_path / "out")
    assert first == "A.wav.fbx" and second.endswith("would write over the output of A.wav.")


def test_earlier_exports_inside_the_folder_are_not_recordings(tmp_path, record):
    record("a.wav")
    record("previews/a.mp4")
    assert outputs(tmp_path, tmp_path / "previews", format="mp4") == ["a.mp4"]


def test_in_place_the_audio_beside_an_export_is_not_a_recording(tmp_path, record):
    record("a.flac")
    (tmp_path / "a.wav").write_text(f"RIFF {SIGNATURE}")
    assert outputs(tmp_path, tmp_path, audio=True) == ["a.fbx"]
    with pytest.raises(LipwrightError, match="read as recordings"):
        outputs(tmp_path, tmp_path, format="mp4")


def test_linked_folders_are_followed_but_not_in_a_circle(tmp_path, record, make_link):
    record("elsewhere/a.wav")
    (tmp_path / "in").mkdir()
    make_link(tmp_path / "in/link", tmp_path / "elsewhere")
    make_link(tmp_path / "elsewhere/back", tmp_path / "in")
    assert outputs(tmp_path / "in", tmp_path / "out") == ["link/a.fbx"]


def test_a_folder_with_no_recordings_says_so(tmp_path):
    with pytest.raises(LipwrightError, match="no sound or video files"):
        outputs(tmp_path, tmp_path / "out")
