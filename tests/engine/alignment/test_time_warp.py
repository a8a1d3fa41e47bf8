import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.alignment import search
from lipwright.engine.alignment.time_warp import TimeWarp
from lipwright.engine.models.phones import PHONES_TO_VISEMES

LINE = "mama bought bob a shiny purple map of venice"


def warp(before, after):
    return TimeWarp.between(before @ PHONES_TO_VISEMES, after @ PHONES_TO_VISEMES)


@pytest.mark.parametrize("pace", [2.2, 4, 8])
def test_words_are_followed_at_any_pace_and_past_new_pauses(say, pace):
    (before, old), (after, new) = say(LINE), say(f". {LINE.replace('shiny', '. . shiny')}", pace, seed=1)
    found = warp(before, after)
    inside = 0.5 * pace
    np.testing.assert_allclose([found.moved(frame + 2) for frame in old], np.add(new, inside), atol=1 + inside)
    assert sum(found.is_sure(frame + 2) for frame in old) >= (7 if pace < 3 else 9)
    assert found.moved(old[0] - 6) == pytest.approx(new[0] - 6, abs=3), "an anticipation stays with its word"


def test_cut_words_are_doubted_and_the_rest_follow_past_inserted_ones(say):
    before, old = say("mama bought bob . a shiny purple map of venice yesterday")
    after, new = say("listen to this mama bought bob . a map of venice only just now yesterday", seed=1)
    found = warp(before, after)
    assert not found.is_sure(old[4] + 8) and not found.is_sure(old[5] + 8)
    for was, now in ((0, 3), (2, 5), (7, 8), (8, 9), (9, 13)):
        assert found.is_sure(old[was] + 6)
        assert found.moved(old[was] + 6) == pytest.approx(new[now] + 6, abs=3)


def test_a_long_reading_is_followed_in_pieces_past_a_cut_and_an_insertion(say, prose, monkeypatch):
    monkeypatch.setattr(search, "LARGEST_TABLE", 4_000_000)
    first, middle, last = (prose(50, seed) for seed in range(3))
    before, old = say(f"{first} {prose(60, seed=3)} {middle} {last}")
    after, new = say(f"{first} {middle} {prose(50, seed=4)} {last}", 3.5, seed=1)
    found = warp(before, after)
    errors = np.subtract([found.moved(frame + 2) - 2 for frame in old[:50] + old[110:]], new[:100] + new[150:])
    assert np.mean(np.abs(errors) <= 4) >= 0.95
    assert np.mean([found.is_sure(frame + 8) for frame in old[50:110]]) < 0.2


@given(
    seeds=st.tuples(st.integers(0, 3), st.integers(0, 3)), frames=st.tuples(st.integers(1, 200), st.integers(1, 200))
)
def test_nothing_ever_changes_its_order_or_leaves_the_recording(say, prose, seeds, frames):
    before, after = (say(prose(6, seed), 3 + seed)[0][:count] for seed, count in zip(seeds, frames, strict=True))
    found = warp(before, after)
    moved = np.array([found.moved(frame) for frame in np.arange(-5, len(before) + 5, 0.5)])
    assert (np.diff(moved) > 0).all()
    assert found.moved(0) >= -1 and found.moved(len(before)) <= len(after)
