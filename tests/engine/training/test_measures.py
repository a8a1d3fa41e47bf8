from dataclasses import replace

import numpy as np
import pytest

from lipwright.engine.face.channels import COLUMN, SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.training.corpus.phones import Phone
from lipwright.engine.training.corpus.sources import HELD_OUT_LANGUAGE, SUBJECTS, find_sources
from lipwright.engine.training.evaluation import measures
from lipwright.engine.training.evaluation.measures import MouthCurves

TIMES = np.arange(120) / 60
PHONES = [
    Phone("B", 0.2, 0.3),
    Phone("AA", 0.3, 0.7),
    Phone("M", 0.7, 0.8),
    Phone("UW", 0.9, 1.1),
    Phone("IY", 1.4, 1.6),
]


def mouth(jaw, pucker=0):
    weights = np.zeros((len(TIMES), len(SHAPES)))
    weights[:, COLUMN["jawOpen"]], weights[:, COLUMN["mouthPucker"]] = jaw, pucker
    return MouthCurves(weights, lip_gap(weights), 60, PHONES)


RIGHT = mouth(0.3 * np.sin(2 * np.pi * (TIMES - 0.25)) ** 2, np.abs(TIMES - 1) < 0.1)


@pytest.mark.parametrize(
    ("spoken", "closed", "opened"),
    [(RIGHT, 1, 1), (mouth(0), 1, 0), (mouth(0.3), 0, 1), (mouth(0.3 * np.sin(8 * np.pi * TIMES) ** 2), 1, 0)],
    ids=["right", "shut", "agape", "flapping"],
)
def test_only_the_right_mouth_both_closes_and_opens(spoken, closed, opened):
    assert (measures.closed([spoken]), measures.opened([spoken])) == (closed, opened)


def test_a_phone_that_the_aligner_squeezed_in_can_be_left_out():
    misplaced = replace(RIGHT, phones=[Phone("B", 0.2, 0.24), Phone("P", 0.47, 0.5)])
    assert (measures.closed([misplaced]), measures.closed([measures.without_shortest(misplaced)])) == (0.5, 1)


@pytest.mark.parametrize(
    ("shut_at", "closed", "wrongly"), [((0.55,), 1, 0), ((0.55, 1.05), 1, 1), ((1.05, 1.55), 0, 1)]
)
def test_shutting_on_every_consonant_is_found_out(shut_at, closed, wrongly):
    """Only the first T lies between unrounded vowels, and only the second M follows a vowel."""
    starts = (0, 0.1, 0.5, 0.6, 1, 1.1, 1.5, 1.6, 2)
    phones = list(map(Phone, ("M", "AA", "M", "IY", "T", "AA", "T", "UW"), starts, starts[1:]))
    spoken = replace(mouth(0.3 * (np.abs(TIMES[:, None] - shut_at).min(1) > 0.04)), phones=phones)
    assert (measures.closed_after_vowels([spoken]), measures.wrongly_closed([spoken])) == (closed, wrongly)


def test_travel_leaves_out_the_extremes_and_the_silence():
    steady = mouth(np.where((TIMES == 0.5) | (TIMES > 1.5), 0.9, 0.2))
    assert measures.travel(steady, (0, 1.4)) == 0 and measures.travel(RIGHT, (0, 2)) > 9


def test_rounding_needs_the_narrowing_in_the_right_vowel():
    assert measures.rounding([RIGHT]) == 1
    assert measures.rounding([mouth(0, np.abs(TIMES - 1.5) < 0.1)]) == 0


def test_gap_correlation_finds_a_lag():
    late = mouth(np.roll(RIGHT.weights[:, COLUMN["jawOpen"]], 3))
    assert measures.gap_correlation(late, RIGHT, (0.2, 1.7)) < 0.85
    assert measures.gap_correlation(late, RIGHT, (0.2, 1.7), lag=0.05) > 0.99


def test_a_constant_offset_is_not_apart():
    assert measures.apart(mouth(0.1), mouth(0.3)) == pytest.approx(0)
    assert measures.apart(mouth(0.1), RIGHT) > 2


def test_no_held_out_speaker_is_trained_on(shared):
    sources = find_sources(shared / "data")
    trained = {(source.corpus, source.speaker) for source in sources if source.split == "train"}
    assert {speaker for corpus, speaker in trained if corpus == "grid"} == set(SUBJECTS)
    assert not trained & {
        ("librispeech", "908"),
        ("librispeech", "7729"),
        ("voices", HELD_OUT_LANGUAGE),
        ("cremad", "1005"),
    }
    assert not trained & {("emodb", "03"), ("emodb", "08"), ("emodb", "16")}
    spoken = {source.language for source in sources if source.split == "train"}
    assert len(spoken) > 50 and not spoken & {"it", "pl", "tr", "vi", "zh-HK", "nl", "fa"}
    assert sum(source.corpus == "grid" and source.split == "test" for source in sources) == 115 + 20
