import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.alignment import search, words
from lipwright.engine.alignment.numbers import spelled_out
from lipwright.engine.alignment.words import align, split_words
from lipwright.engine.errors import LipwrightError


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("1984", "nineteen eighty four"),
        ("2005", "two thousand five"),
        ("1,250,000", "one million two hundred fifty thousand"),
        ("21st 40th", "twenty first fortieth"),
        ("$25.50", "twenty five dollars fifty"),
        ("3.14%", "three point one four percent"),
        ("007 r&d", "oh oh seven r and d"),
    ],
)
def test_figures_are_read_out(text, spoken):
    assert spelled_out(text).split() == spoken.split()


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Wait\u2014what… <i>No!</i> [door slams] - Go.", "Wait\u2014 what… No! Go."),
        (
            "1\r\n00:00:01,000 --> 00:00:02,500\r\nWho's there?\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\n12",
            "Who's there? 12",
        ),
        ("\ufeff1\r00:00:01,000 --> 00:00:02,500\rWho?", "Who?"),
        ("WEBVTT\n\n 00:01.000 --> 00:02.000\n12\n\n00:03.000 --> 00:04.000\n13", "12 13"),
        ("GUARD: Halt! (beat) Who's there? *sighs*\nOLD MAN 2 (V.O.): Me.", "Halt! Who's there? Me."),
        ("Halt. DR. NO: Why?\n- ANN: So.", "Halt. Why? So."),
        ("Guard: Halt!\nAnna Lee: No.", "Halt! No."),
        ("Listen: at 10:30 we go.", "Listen: at 10:30 we go."),
        ("GUARD (CONT'D)\n(quietly)\nI know.\n\nSTOP\n\nNO!\nYes.", "I know. STOP NO! Yes."),
        ("Go [he turns\nto the door] now.", "Go now."),
        ("One (two\n\nthree) four", "One (two three) four"),
        ("*door slams* I *really* do, *coughs* sir. *Never* doubt it.", "I really do, sir. Never doubt it."),
        ("words--or well-known ones...maybe", "words-- or well-known ones... maybe"),
        ("0:00:01.000,0:00:02.500\nWho's there?\n\n0:00:03.000,0:00:04.000\n12", "Who's there? 12"),
        (
            "WEBVTT - Act 1\nKind: captions\n\nNOTE checked\nby Ann\n\nSTYLE\n::cue { color: red }\n\nintro line\n"
            "00:01.000 --> 00:02.000 align:start\n<v Ann>Tom &amp; I\n\nNOTE\nlater",
            "Tom & I",
        ),
        ("NOTE how it moves.", "NOTE how it moves."),
        ("你好。ありがとう", "你 好。 ありがとう"),
    ],
)
def test_only_what_is_spoken_becomes_words(text, spoken):
    assert split_words(text) == spoken.split()


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("“Didn\u2019t Dr. Kwellington pay?”", "didn't doctor wellington pay"),
        ("Bring 3 XML files", "bring three x m l files"),
        ("Маша купила банан", "marsha cupola banana"),
    ],
)
def test_words_that_are_not_in_the_dictionary_as_written_are_found(say, written, spoken):
    phones, starts = say(spoken)
    found = align(written, phones).words
    assert [word.text for word in found] == written.split()
    np.testing.assert_allclose([found[n].start for n in (0, 1, -1)], [starts[n] for n in (0, 1, -1)], atol=4)
    assert found[0].sure and found[-1].sure


def test_a_word_that_was_not_said_is_unsure_and_an_ad_lib_is_passed_over(say):
    phones, starts = say("please bring the yellow basket . well you know my friend . before morning comes")
    found = align("Please bring the enormous yellow basket before morning comes.", phones).words
    assert [word.text for word in found if not word.sure] == ["enormous"]
    np.testing.assert_allclose([word.start for word in found if word.sure], starts[:5] + starts[-3:], atol=3)
    assert found[5].end <= starts[5] - 50


def test_the_wrong_transcript_is_unsure(say, prose):
    assert np.mean([word.sure for word in align(prose(60), say(prose(60, seed=1))[0]).words]) < 0.05


def test_a_whole_book_is_refused_for_one_line(say, monkeypatch):
    monkeypatch.setattr(words, "SPARE_SOUNDS", 100)
    with pytest.raises(LipwrightError, match="far longer"):
        align("and so on " * 100, say("and so on")[0])


def test_a_long_recording_is_searched_in_pieces_past_a_missing_page(say, prose, monkeypatch):
    monkeypatch.setattr(search, "LARGEST_TABLE", 3_000_000)
    first, missing, last = prose(150), prose(100, seed=1), prose(150, seed=2)
    phones, starts = say(f"{first} . {prose(60, seed=3)} . {last}")
    found = align(f"{first} {missing} {last}", phones).words
    errors = np.subtract([word.start for word in found[:150] + found[-150:]], starts[:150] + starts[-150:])
    assert np.mean(np.abs(errors) <= 4) > 0.98
    assert np.mean([word.sure for word in found[150:250]]) < 0.1


@given(text=st.text(max_size=60) | st.text("0123456789$%.,: the", max_size=60), frames=st.integers(1, 90))
def test_any_text_gives_words_in_order_within_the_recording(say, text, frames):
    found = align(text, say("the twenty people")[0][:frames]).words
    assert [word.text for word in found] == split_words(text)
    assert (np.diff([0, *(time for word in found for time in (word.start, word.end)), frames]) >= 0).all()
