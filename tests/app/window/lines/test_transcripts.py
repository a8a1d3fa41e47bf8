from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lipwright.app.window.lines import transcripts
from lipwright.engine.face.reference import lip_gap


@pytest.fixture
def plain(user, record):
    """A line with a take and no transcript."""
    user.drop(record("line.wav", 30))
    user.settle()
    user.show("line")
    return user.document.line


def enter(user, text):
    field = user.window.line_details.panel.transcript
    user.click(field.viewport())
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.settle()


def test_typing_changes_the_mouth_in_one_undo_step_and_keeps_the_take(user, plain, text):
    document, steps = user.document, len(user.document.history.done)
    enter(user, text)
    first, second = document.line.variants
    assert first is plain.variant and second is document.variant and second.transcript == text
    assert np.abs(lip_gap(first.generated.values) - lip_gap(second.generated.values)).max() > 1
    assert len(document.history.done) == steps + 1 and not user.notice()
    user.press("Ctrl+Z")
    user.settle()
    assert document.line == plain
    document.redo()
    assert document.variant is second
    for other in (text.upper().replace(".", "!"), "Maybe tomorrow it will be cold, mama."):
        enter(user, other)
        assert document.variant is second and document.line.transcript == other
    enter(user, "")
    assert document.variant is first and len(document.line.variants) == 2


def test_a_wrong_transcript_is_flagged_and_makes_no_take(user, plain):
    enter(user, "Maybe tomorrow it will be cold, mama.")
    line = user.document.line
    assert "does not match" in user.notice() and line.variants == plain.variants
    assert line.words and not any(word.sure for word in line.words)
    user.document.undo()
    assert not user.notice()


def test_a_starred_take_stays_chosen_and_only_a_resample_brings_in_the_text(user, plain, text):
    document, generator = user.document, user.window.take_generator
    document.edit_line("star", plain.with_variant(replace(plain.variant, starred=True)))
    enter(user, text)
    assert document.variant.id == plain.chosen and document.line.variants[1].transcript == text

    for act, expected in ((lambda: generator.step_style(1), ""), (generator.resample, text)):
        act()
        user.settle()
        generator.compare([], [style.name for style in generator.styles[2:4]])
        user.settle()
        assert {each.transcript for each in (document.variant, *document.compared)} == {expected}


def test_a_selection_is_resampled_with_its_takes_text(user, model, monkeypatch, text):
    asked, steered = [], model.steered
    monkeypatch.setattr(model, "steered", lambda *given: asked.append(given[1]) or steered(*given))
    user.document.edit_line("transcript", replace(user.document.line, transcript="Something else"))
    user.document.selection = (1, 2)
    user.window.take_generator.resample_selection("mouth")
    user.settle()
    assert asked == [text] and user.document.variant.transcript == text


def test_the_button_enters_what_whisper_writes(user, plain, text, monkeypatch):
    monkeypatch.setattr(transcripts, "_recognise", lambda sound, progress: text)
    panel = user.window.line_details.panel
    user.click(panel.buttons[user.window.transcripts.transcribe])
    user.until(lambda: user.document.variant.transcript == text)
    assert panel.transcript.toPlainText() == text
    user.press("Ctrl+Z")
    assert user.document.line == plain


def test_whisper_is_asked_for_a_second_line_before_the_first_is_done(user, plain, text, monkeypatch):
    monkeypatch.setattr(transcripts, "_recognise", lambda sound, progress: text)
    user.pick("Line", "Duplicate")
    for line in user.document.project.lines:
        user.document.choose_line(line.id)
        user.window.transcripts.transcribe.trigger()
    user.settle()
    assert [line.transcript for line in user.document.project.lines] == [text, text]


def test_a_line_that_is_removed_while_its_words_are_aligned_gets_them_after_undo(user, plain, text):
    user.window.line_details.panel.transcript.typed.emit(plain.id, text)
    user.window.lines.remove.trigger()
    user.settle()
    user.document.undo()
    user.settle()
    assert user.document.line.words and user.document.variant.transcript == text


def test_a_take_that_is_starred_while_the_words_are_aligned_stays_chosen(user, plain, text):
    document = user.document
    user.window.line_details.panel.transcript.typed.emit(plain.id, text)
    document.edit_line("star", document.line.with_variant(replace(plain.variant, starred=True)))
    user.settle()
    assert document.variant.starred and document.line.variants[1].transcript == text
