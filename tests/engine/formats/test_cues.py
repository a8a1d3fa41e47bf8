import itertools
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lipwright.engine import ExportOptions, Take, export
from lipwright.engine.face.channels import VISEMES
from lipwright.engine.formats.cues.drawings import DRAWINGS
from lipwright.engine.formats.cues.timing import best_cues


@pytest.fixture(scope="module")
def lines(tmp_path_factory, head):
    folder = tmp_path_factory.mktemp("cues")

    def written(take, extension, **options):
        return export(take, folder / f"line.{extension}", head, ExportOptions(**options))[0].read_text().splitlines()

    return written


def filmed(take):
    """Imitate a tracked take: no visemes, and lips that never quite meet."""
    return take.with_curves(dict.fromkeys((*VISEMES, "loudness"), 0) | {"sil": 1, "jawOpen": take["jawOpen"] + 0.06})


@pytest.mark.parametrize("kind", [lambda take: take, filmed])
def test_ba_boo_is_drawn_so_whether_generated_or_tracked(lines, talking_take, kind):
    rows = [line.split("\t") for line in lines(kind(talking_take), "tsv", hold=0.1)]
    assert "".join(drawing for _, drawing in rows) == "DAFADAFADX"
    assert (rows[0][0], rows[-1][0]) == ("0.00", "2.00")


def test_json_holds_the_same_cues_end_to_end(lines, talking_take):
    content = json.loads("".join(lines(talking_take, "json", format="rhubarb-json")))
    cues = content["mouthCues"]
    assert content["metadata"] == {"soundFile": "", "duration": 2}
    assert [f"{cue['start']:.2f}\t{cue['value']}" for cue in cues] == lines(talking_take, "tsv")[:-1]
    assert [cue["end"] for cue in cues] == [cue["start"] for cue in cues[1:]] + [2]


def test_moho_counts_frames_from_1_and_ends_at_rest(lines, talking_take):
    header, *rows = lines(talking_take, "dat", hold=0.1, start=Fraction(1))
    assert (header, rows[0], rows[-1]) == ("MohoSwitch1", "1 AI", "25 rest")
    assert [row.split()[1] for row in rows] == ["AI", "MBP", "U", "MBP", "AI", "rest"]


@pytest.mark.parametrize("duration", [Fraction(1, 200), Fraction(3)])
def test_a_resting_face_is_one_cue(lines, duration):
    assert [line[-1] for line in lines(Take.resting(duration, Fraction(50)), "tsv")] == ["X", "X"]


@given(
    closures=st.sets(st.integers(0, 49).map(lambda half: 2 * half), min_size=1, max_size=12),
    fps=st.sampled_from([Fraction(12), Fraction(24), Fraction(30000, 1001), Fraction(100)]),
    hold=st.integers(0, 40).map(lambda hundredths: hundredths / 100),
)
def test_every_cue_is_held_and_no_closure_is_dropped(lines, closures, fps, hold):
    shut = np.isin(np.arange(100), list(closures))
    take = Take.resting(Fraction(2), Fraction(50)).with_curves(
        {"sil": 0, "PP": shut, "aa": ~shut, "jawOpen": 0.5 * ~shut}
    )
    frames, names = zip(*(line.split() for line in lines(take, "dat", fps=fps, hold=hold)[1:]), strict=True)
    starts = np.array(frames, int) - 1
    assert np.diff(starts).min() >= max(Fraction(str(hold)) * fps, 1)
    for closure in closures:
        assert names[np.searchsorted(starts, int(closure * fps / 50), "right") - 1] == "MBP"


@given(scores=arrays(float, (7, 3), elements=st.integers(0, 4)), hold=st.integers(1, 7))
def test_no_other_cues_score_higher(scores, hold):
    def score(path):
        lengths = [len(list(run)) for _, run in itertools.groupby(path)]
        return (
            sum(rows[tick][each] for tick, each in enumerate(path)) - len(lengths) / 2 if min(lengths) >= hold else -9
        )

    rows = scores.tolist()
    path = [DRAWINGS.index(cue.drawing) for cue in best_cues(scores, hold, 0.5) for _ in range(cue.start, cue.stop)]
    assert len(path) == 7
    assert score(path) == max(map(score, itertools.product(range(3), repeat=7)))
