"""How well words are timed and re-recordings followed, on GRID's unseen speakers. Run with -s for the figures."""

import csv
import io
import itertools
import shutil
import subprocess
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pytest
import soundfile

from lipwright.engine import load_recording
from lipwright.engine.alignment.time_warp import TimeWarp
from lipwright.engine.alignment.words import align
from lipwright.engine.models.phones import PHONES_TO_VISEMES

RATE = 50
NEAR, FAR = 0.06, 0.12


class Reading(NamedTuple):
    speaker: str
    words: list[str]
    middles: np.ndarray
    phones: np.ndarray


@pytest.fixture(scope="module")
def grid(shared, performer):
    clips = defaultdict(list)
    with (shared / "data/grid/words.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["speaker"] in ("s33", "s34") and row["word"] not in ("sil", "sp"):
                clips[row["speaker"], row["clip"]].append((row["word"], (float(row["start"]) + float(row["end"])) / 2))
    return [
        Reading(
            speaker,
            [word for word, _ in words],
            np.array([middle for _, middle in words]),
            performer.listen(load_recording(shared / "data/grid" / speaker / f"{clip}.mp4")).phones,
        )
        for (speaker, clip), words in clips.items()
    ]


def synthetic(words, speed, performer, path):
    """Spoken a word at a time and joined, so that each one's place is known."""
    pieces = []
    for word in words:
        command = ["espeak-ng", "--stdout", "-s", str(speed), word]
        samples, rate = soundfile.read(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
        pieces.append(samples[slice(*np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]])])
    soundfile.write(path, np.concatenate(pieces), rate)
    lengths = np.array([len(piece) for piece in pieces]) / rate
    return Reading("espeak", words, np.cumsum(lengths) - lengths / 2, performer.listen(load_recording(path)).phones)


def share(truths):
    return round(float(np.mean(truths)), 3)


def report(benchmark, errors, sure, changed):
    errors, sure = np.abs(errors), np.array(sure)
    benchmark.extra_info |= {
        "words": len(errors),
        "median ms": round(1000 * np.median(errors)),
        "within 60 ms": share(errors <= NEAR),
        "flagged": share(~sure),
        "over 120 ms and not flagged": share(sure & (errors > FAR)),
    }
    if changed:
        benchmark.extra_info |= {"changed words": len(changed), "of those, flagged": share(np.logical_not(changed))}
    print(benchmark.name, benchmark.extra_info)


def follow(benchmark, pairs):
    def warps():
        return [TimeWarp.between(old.phones @ PHONES_TO_VISEMES, new.phones @ PHONES_TO_VISEMES) for old, new in pairs]

    errors, sure, changed = [], [], []
    for (old, new), warp in zip(pairs, benchmark.pedantic(warps), strict=True):
        for was, now, before, after in zip(old.words, new.words, old.middles, new.middles, strict=True):
            (sure if was == now else changed).append(warp.is_sure(before * RATE))
            errors += [warp.moved(before * RATE) / RATE - after] * (was == now)
    report(benchmark, errors, sure, changed)


def test_words(benchmark, grid):
    found = benchmark.pedantic(
        lambda: [word for each in grid for word in align(" ".join(each.words), each.phones).words]
    )
    middles = np.array([(word.start + word.end - 1) / 2 / RATE for word in found])
    wrong = [word.sure for each in grid for word in align("Mama bought Bob a purple map.", each.phones).words]
    report(benchmark, middles - np.concatenate([each.middles for each in grid]), [word.sure for word in found], wrong)


@pytest.mark.parametrize("voice", ["same", "other"])
def test_another_take_with_words_changed(benchmark, grid, voice):
    pairs = [
        (old, new)
        for old, new in itertools.permutations(grid, 2)
        if (old.speaker == new.speaker) == (voice == "same") and np.equal(old.words, new.words).sum() >= 3
    ]
    follow(benchmark, pairs)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize("speed", [130, 260])
def test_a_synthetic_scratch_track_replaced_by_an_actor(benchmark, grid, performer, tmp_path, speed):
    follow(benchmark, [(synthetic(each.words, speed, performer, tmp_path / "a.wav"), each) for each in grid[::2]])
