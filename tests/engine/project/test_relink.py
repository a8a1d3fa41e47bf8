import shutil
from dataclasses import replace

from lipwright.engine.project import Media
from lipwright.engine.project.relink import relinked


def test_moved_and_renamed_files_are_found_by_their_content(project, make_line, tmp_path):
    hello, bye = (line.audio.path for line in project.lines)
    make_line("new/hello.wav", seed=99)
    (tmp_path / "new/deep").mkdir()
    hello.rename(tmp_path / "new/deep/renamed.wav")
    bye.unlink()
    found = relinked(project, [tmp_path / "absent", tmp_path / "new"])
    assert [line.audio.path for line in found.lines] == [tmp_path / "new/deep/renamed.wav", bye]
    assert [media.state() for media in found.media] == ["intact", "missing"]
    assert found.lines[0].variants == project.lines[0].variants


def test_an_old_copy_does_not_hide_a_re_recording(project, make_line, tmp_path):
    shutil.copy(project.lines[0].audio.path, tmp_path / "backup.wav")
    make_line(seed=99)
    assert relinked(project, [tmp_path]).media[0].state() == "changed"


def test_a_characters_folder_is_found_and_its_changes_are_seen(project, tmp_path):
    (tmp_path / "rig").mkdir()
    for name in ("neutral", "jawOpen"):
        (tmp_path / "rig" / f"{name}.obj").write_text(name)
    project = replace(project, character=Media.of(tmp_path / "rig"))
    (tmp_path / "rig").rename(tmp_path / "audio/rig")
    character = relinked(project, [tmp_path]).character
    assert (character.path, character.state()) == (tmp_path / "audio/rig", "intact")
    (character.path / "jawOpen.obj").write_text("resculpted")
    assert character.state() == "changed"
