import csv
import json

import numpy as np
import pytest

from lipwright.engine import LipwrightError, animate, read_take, steered
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.transcript import read_transcript

OTHER = "Maybe tomorrow it will be cold, mama."


def test_words_and_a_file_of_subtitles_give_the_steered_take(performer, sample, speech, text, tmp_path):
    (subtitles := tmp_path / "my line.srt").write_text(f"1\r\n00:00:00,0 --> 00:00:05,0\r\n{text}\r\n", "utf-16")
    wanted, plain = (performer.perform(each)["PP"] for each in (steered(speech, text), speech))
    for given in (text, subtitles):
        (path,) = animate(sample, tmp_path / "line.take", text=given, fps=50, device="cpu")
        found = read_take(path)["PP"]
        assert np.abs(found - wanted).max() < 0.01 < np.abs(found - plain).max()


@pytest.mark.parametrize("words", ["No.", "Open the notes.txt", "and/or", "a.m.", "Yes. " * 2000 + "Or.no"])
def test_a_sentence_is_not_taken_for_a_file(words):
    assert Options().updated({"text": words}).text == words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_in_the_usual_encodings(encoding, tmp_path):
    (path := tmp_path / "line.txt").write_text(words := "Où est le café préféré de François ?", encoding)
    assert read_transcript(path) == words


def test_a_file_that_cannot_be_a_transcript_is_refused_and_none_is_overwritten(sample, tmp_path):
    (script := tmp_path / "line.tsv").write_text("Hello")
    problems = {tmp_path / "gone.txt": "does not exist", "script.docx": "not plain text", sample: "not plain text"}
    for given, problem in {**problems, script: "input"}.items():
        with pytest.raises(LipwrightError, match=problem):
            animate(sample, script, text=given, force=True)
    assert script.read_text() == "Hello"


def test_a_sheet_steers_flags_and_repeats_the_lines_whose_text_changed(sample, text, tmp_path, caplog):
    (script := tmp_path / "line.txt").write_text(text)
    cells = {"none": "", "cell": text.replace(" ", "\n", 1), "file": "line.txt", "other": OTHER}
    with (sheet := tmp_path / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("audio", "output", "Dialogue"), *((sample, *row) for row in cells.items())])

    def run():
        animate(sheet, tmp_path / "out", format="take")
        lines = json.loads((tmp_path / "out/.lipwright/report.json").read_text())["lines"]
        return [(line["status"], bool(line["warning"])) for line in lines]

    assert run() == [("done", False)] * 3 + [("done", True)] and "row 5: The transcript does not" in caplog.text
    none, cell, file, other = (read_take(tmp_path / f"out/{name}.take").values for name in cells)
    assert np.array_equal(none, other) and np.array_equal(cell, file) and not np.array_equal(none, cell)
    script.write_text(OTHER)
    assert run() == [("skipped", False)] * 2 + [("done", True), ("skipped", True)]
