from dataclasses import replace

import numpy as np
import pytest
import soundfile

from lipwright.engine import Direction, LipwrightError, Scene, animate, read_take, save_project
from lipwright.engine.audio.mix import Mix, SoundCache
from lipwright.engine.audio.soundtrack import Soundtrack
from lipwright.engine.project import Target, recovery


def heard(path, project):
    """Tell which of a project's lines have sound in a file."""
    sound, rate = soundfile.read(path)
    assert len(sound) == round(Scene(project).duration * rate)
    return [bool(sound[int(a * rate) : int(b * rate)].std() > 0.005) for a, b in (line.span for line in project.lines)]


@pytest.mark.parametrize(("own_sound", "ann"), [(False, [True] * 4), (True, [True, False] * 2)])
def test_each_speaker_gets_a_file_of_the_whole_scene(talk, saved, tmp_path, own_sound, ann):
    files = animate(saved, tmp_path / "out", by="speaker", format="take", with_audio=not own_sound, own_sound=own_sound)
    assert [file.name for file in files] == ["Ann.take", "Ann.wav", "Ben.take", "Ben.wav"]
    assert heard(files[1], talk) == ann
    take = Scene(talk).animation(talk.speakers[1].id).baked()
    np.testing.assert_allclose(read_take(files[2]).values, take.values, atol=1e-3)


def test_an_edit_to_one_speaker_exports_the_listener_again(talk, saved, tmp_path):
    def export():
        return animate(saved, tmp_path / "out", by="speaker", format="rhubarb-json")[1].stat().st_mtime_ns

    first = export()
    assert export() == first
    save_project(talk.with_line(talk.lines[0].with_start(0.1)), saved)
    assert export() != first


def test_a_missing_recording_is_silent_and_named(talk, saved, tmp_path, caplog):
    line = talk.lines[1]
    save_project(talk.with_moved(line.audio.file, tmp_path / "gone.wav"), saved)
    files = animate(saved, tmp_path / "out", by="speaker", format="take", with_audio=True)
    assert heard(files[1], talk) == [True, False, True, True] and "gone.wav is missing" in caplog.text


def test_a_line_exports_with_its_speakers_character_and_defaults(talk, saved, tmp_path, changed):
    save_project(changed(talk, talk.speakers[1], direction=Direction().with_value("anger", 1)), saved)
    assert read_take(*animate(saved, tmp_path / "line.take", line=2))["browDownLeft"].min() > 0.6
    assert [talk.character_of(line.speaker)[0].stem for line in talk.lines[:2]] == ["bun", "cropped"]
    with pytest.raises(LipwrightError, match="2 speakers: export it to a folder"):
        animate(saved, tmp_path / "all.take", by="speaker")


def test_any_range_of_a_mix_is_the_sum_of_its_tracks(talk):
    mix, cache = Scene(talk.with_line(talk.lines[1].with_start(1).with_trim(0.5, 2))).sound(), SoundCache(22_050)
    assert not mix.window(cache, 0, 9000).any()
    mix.load(cache)
    parts = sum(np.concatenate(list(track.blocks(22_050, -500, 70_000))) for track in mix.tracks)
    np.testing.assert_allclose(mix.window(cache, -500, 70_000), parts, atol=1e-6)
    np.testing.assert_allclose(np.concatenate(list(mix.blocks(22_050, 30_000, 39_500))), parts[30_500:], atol=1e-6)


def test_overlapping_parts_of_one_recording_are_heard_once(sample):
    tracks = [Soundtrack(sample, start=start, end=end) for start, end in ((2, 4), (1, 3), (5, 6))]
    assert [(track.start, track.end) for track in Mix.of(tracks).tracks] == [(1, 4), (5, 6)]


def test_a_scene_is_recovered(talk):
    speaker = replace(talk.speakers[0], reactions=Direction().with_blink(3)).with_target(Target(2, "camera"))
    autosave = recovery.Autosave()
    autosave.write(project := talk.with_speaker(speaker.rerolled(1, 4)), recovery.Origin())
    assert autosave.read() == project
    autosave.remove()
