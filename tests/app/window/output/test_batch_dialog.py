import json

import soundfile

from lipwright.engine import export


def rows(dialog):
    table = dialog.results
    return [(table.item(row, 0).text(), table.item(row, 1).text()) for row in range(table.rowCount())]


def test_a_folder_and_a_sheet(user, sample, tmp_path):
    lines, out = tmp_path / "lines", tmp_path / "out"
    lines.mkdir()
    soundfile.write(lines / "a.wav", *soundfile.read(sample, frames=20_000))
    (lines / "b.wav").touch()
    dialog = user.window.batch.dialog

    def run(*answers):
        if answers:
            user.will_answer(*answers)
        user.click(dialog.start)
        user.wait()
        return dialog.summary.text()

    user.drop(lines)
    user.until(dialog.isVisible)
    assert run() == "Choose the lines, and a folder to export them to."
    user.type(dialog.output.edit, out)
    user.choose(dialog.form.format, "Audio2Face")
    assert run() == "Finished: 1 done, 1 failed."
    assert rows(dialog) == [("b.wav", f"{lines / 'b.wav'} is empty."), ("a.wav", "Done")]
    assert run("Cancel") == "" and "files for 1 line" in user.questions[0]
    assert run("Replace") == "Finished: 1 up to date, 1 failed."

    # The window's own choices carry over, a mapping that was never saved included.
    user.window.character_loader.remap(
        "unmap", user.window.character_loader.mapping.with_shapes("eyeBlinkLeft", {"eyeBlinkRight": 0.5})
    )
    assert run("Replace") == "Finished: 1 done, 1 failed."

    (lines / "sheet.csv").write_text("audio,output,fps\na.wav,slow,12\n")
    user.drop(lines / "sheet.csv", on=dialog.source.edit)
    user.wait()
    assert run() == "Finished: 1 done."
    assert json.loads((out / "slow.json").read_text())["exportFps"] == 12


def test_a_dropped_take_or_sheet_of_any_kind_is_exported(user, talking_take, tmp_path):
    for name in ("own.take", "curves.json"):
        export(talking_take, tmp_path / name)
    (tmp_path / "phone.csv").write_text("Timecode,JawOpen,Ears\n00:00:00:00,0.5,1")
    (tmp_path / "sheet.tsv").write_text("audio\toutput\nown.take\tsheet\n", "utf-16")
    dialog = user.window.batch.dialog
    for name in ("own.take", "curves.json", "sheet.tsv", "phone.csv"):
        user.drop(tmp_path / name)
        user.until(lambda name=name: dialog.isVisible() and dialog.source.path() == tmp_path / name)
        user.type(dialog.output.edit, tmp_path / "out")
        user.choose(dialog.form.format, "Audio2Face")
        user.click(dialog.start)
        user.wait()
        assert (tmp_path / "out" / name).with_suffix(".json").exists()
    assert rows(dialog)[0][1].endswith("dropped: Ears.")


def test_opening_an_animated_character_says_that_its_animation_is_left_out(user, talking_take, tmp_path):
    user.drop(*export(talking_take, tmp_path / "hero.fbx"))
    user.wait()
    assert "Its own animation is kept in FBX exports" in user.notice()
