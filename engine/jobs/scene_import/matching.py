"""Finding a source's lines among those of an earlier scene."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ...alignment.words import normalised
from ...face.channels import VISEMES, columns
from ...layers.filters import RATE
from ...project import Line, Media, Project
from ...project.media import absolute
from ...project.project import SOLE_SPEAKER
from ...system.paths import folded
from .sources import Dialogue, SourceLine

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
VisemesOf = Callable[[Path, int | None], np.ndarray | None]
"""Detects the (T, VISEMES) in a channel of a recording, or returns None if that cannot be read."""

VERSION = re.compile(r"(?:[ _.-]+(?:(?:v|pu|pickup|take|tk|alt|fix)[ _.-]?\d*|mastered|master|final|new|edit))+$")
"""What people add to the name of a recording that replaces another."""
EXCERPT_RADIUS, SEARCH_RADIUS = 30, 25
"""In frames each way, the middle of a line that is compared, and how far it may be off."""
LEAST_CORRELATION = 0.7


class LineSummary(NamedTuple):
    """A line of the source, or what the source last gave for one of the project's."""

    number: int
    name: str
    path: Path
    digest: str
    channel: int | None
    trim: tuple[float, float]
    """It ends at infinity if all of the recording is used."""
    speaker: str
    words: str
    start: Fraction | None

    @property
    def is_part(self) -> bool:
        return self.trim != (0, np.inf)

    @property
    def stem(self) -> str:
        return VERSION.sub("", folded(self.path.stem))

    def overlap(self, other: LineSummary) -> float:
        return min(self.trim[1], other.trim[1]) - max(self.trim[0], other.trim[0])

    def covers(self, other: LineSummary, duration: float) -> bool:
        """Tell whether it holds most of another part of its recording, which lasts `duration` seconds."""
        return self.overlap(other) > (min(other.trim[1], duration) - other.trim[0]) / 2


class Matching:
    """Pairs of a source's lines and a project's, which grow as less certain evidence is tried."""

    def __init__(self, sources: Sequence[SourceLine], lines: Sequence[Line], removed: Collection[str]) -> None:
        digest_of = cache(lambda path: Media.of(path).digest if path.is_file() else "")
        self.new = [_of_source(number, source, digest_of(source.audio)) for number, source in enumerate(sources)]
        self.old = [_of_line(number, line) for number, line in enumerate(lines)]
        self.pairs: dict[LineSummary, LineSummary] = {}
        self._lines = lines
        self._removed = {old for old in self.old if lines[old.number].id in removed}
        self._by_recording = grouped(self.old, lambda old: (old.digest, old.channel))

    def unmatched(self) -> tuple[list[LineSummary], list[LineSummary]]:
        taken = set(self.pairs.values())
        return [new for new in self.new if new not in self.pairs], [old for old in self.old if old not in taken]

    def by(
        self, key: Callable[[LineSummary], Hashable], fits: Callable[[LineSummary, LineSummary], bool] | None = None
    ) -> None:
        """Match lines that have the same key, the most alike first. A false key matches nothing."""
        news, olds = (grouped(each, key) for each in self.unmatched())
        pairs = (pair for shared, group in news.items() if shared for pair in product(group, olds[shared]))
        self._take(sorted((pair for pair in pairs if not fits or fits(*pair)), key=self._likeness, reverse=True))

    def by_recording(self) -> None:
        """Match lines that overlap in the same recording. No later evidence matches a removed line."""
        self.by(lambda line: line.digest and (line.digest, line.channel), self._shares_sound)
        self.old = [old for old in self.old if old not in self._removed]

    def by_own_recording(self) -> None:
        """Match the lines that the animator re-recorded before the source named their pickups."""
        news, olds = self.unmatched()
        own = grouped(olds, lambda old: self._lines[old.number].audio.file.digest)
        self._take((new, old) for new in news for old in own[new.digest] if old.digest != new.digest)

    def by_sound(self, visemes_of: VisemesOf) -> None:
        """Find lines in a long recording that has been cut or processed, by the visemes that their takes store."""
        news, olds = self.unmatched()
        olds = [old for old in olds if old.is_part and self._has_its_take(old)]
        parts = grouped((new for new in news if new.is_part and olds), lambda new: (new.path, new.channel))
        before, scored = np.array([self._excerpt(old) for old in olds]), []
        for recording, own in parts.items():
            if (visemes := visemes_of(*recording)) is not None:
                for new in own:
                    middle = _middle(new, len(visemes))
                    middles = middle + np.arange(-SEARCH_RADIUS, SEARCH_RADIUS + 1)
                    scores = (_excerpts(visemes, middles) @ before.T).max(axis=0)
                    scored += [(scores[at], new, olds[at]) for at in np.flatnonzero(scores > LEAST_CORRELATION)]
        self._take((new, old) for _, new, old in sorted(scored, key=lambda each: -each[0]))

    def by_shared_recording(self) -> None:
        """Match the second half of a line that was cut in two, and another use of a recording."""
        for new in self.unmatched()[0]:
            shared = [old for old in self._by_recording[new.digest, new.channel] if self._shares_sound(new, old)]
            if shared := [old for old in shared if not (old in self._removed and self._is_used_again(new, old))]:
                self.pairs[new] = max(shared, key=lambda old: self._likeness((new, old)))

    def _shares_sound(self, new: LineSummary, old: LineSummary) -> bool:
        """Tell whether two parts of a recording overlap. A removed line must not take other sound out with it."""
        if (overlaps := new.overlap(old) > 0) and old in self._removed:
            duration = float(self._lines[old.number].audio.duration)
            others = (each for each in self._by_recording[old.digest, old.channel] if each not in self._removed)
            is_joined = any(new.covers(each, duration) and not old.covers(each, duration) for each in others)
            return old.covers(new, duration) and not is_joined
        return overlaps

    def _is_used_again(self, new: LineSummary, old: LineSummary) -> bool:
        duration = float(self._lines[old.number].audio.duration)
        return any(paired is old and other.covers(new, duration) for other, paired in self.pairs.items())

    def _take(self, pairs: Iterable[tuple[LineSummary, LineSummary]]) -> None:
        taken = set(self.pairs.values())
        for new, old in pairs:
            if new not in self.pairs and old not in taken:
                self.pairs[new] = old
                taken.add(old)

    def _likeness(self, pair: tuple[LineSummary, LineSummary]) -> tuple[float, ...]:
        (new, old), line = pair, self._lines[pair[1].number]
        same = (new.trim == old.trim, new.words == old.words, new.speaker == old.speaker, new.start == old.start)
        shared = new.overlap(old) if new.digest == old.digest else 0
        placed = (bool(line.imported), shared, not line.is_dropped)
        return *placed, *same, new.path == old.path, new.name == old.name, -abs(new.number - old.number)

    def _has_its_take(self, old: LineSummary) -> bool:
        line = self._lines[old.number]
        return bool(line.variant) and line.audio.content == (old.digest, old.channel)

    def _excerpt(self, old: LineSummary) -> np.ndarray:
        variant = self._lines[old.number].variant
        assert variant
        values = variant.generated.values
        return _excerpts(values, np.array([_middle(old, len(values))]), columns(VISEMES))[0]


def same_lines(
    dialogue: Dialogue, project: Project, removed: Collection[str], visemes_of: VisemesOf
) -> dict[SourceLine, Line]:
    """Match each line of the source to one of the project's: by its recording, its sound, its words, name or place.

    If several match one line, the first of them is that line, and the others are copies. The lines whose ids are
    `removed` match only by their recording, so that a new recording is never left out.
    """
    if not project.lines:
        return {}
    matching = Matching(dialogue.lines, project.lines, removed)
    matching.by_recording()
    matching.by_own_recording()
    matching.by_shared_recording()
    matching.by_sound(visemes_of)
    matching.by(lambda line: line.words and (line.words, line.speaker), _is_replaced)
    if not dialogue.is_numbered:
        matching.by(lambda line: line.name != folded(line.path.stem) and line.name, _is_replaced)
    matching.by(lambda line: not line.is_part and (line.path, line.channel))
    matching.by(lambda line: not line.is_part and line.stem)
    cut = {new.path for new, old in matching.pairs.items() if new.digest != old.digest and new.overlap(old) <= 0}
    matching.by(lambda line: line.path not in cut and (line.stem, line.channel, line.speaker), _is_in_its_place)
    matching.by(lambda line: not dialogue.is_numbered and line.start and (line.start, line.speaker), _has_like_words)
    return {dialogue.lines[new.number]: project.lines[old.number] for new, old in matching.pairs.items()}


def _is_replaced(new: LineSummary, old: LineSummary) -> bool:
    return new.digest != old.digest


def _is_in_its_place(new: LineSummary, old: LineSummary) -> bool:
    return new.overlap(old) > 0 and _has_like_words(new, old)


def _has_like_words(new: LineSummary, old: LineSummary) -> bool:
    return not (new.words and old.words) or SequenceMatcher(None, new.words, old.words).ratio() > 0.5


def _of_source(number: int, source: SourceLine, digest: str) -> LineSummary:
    trim = float(source.trim[0]), float(source.trim[1] or np.inf)
    names = folded(source.name), absolute(source.audio), digest, source.options.channel
    return LineSummary(number, *names, trim, folded(source.speaker), normalised(source.text), source.start)


def _of_line(number: int, line: Line) -> LineSummary:
    last = line.last_given
    # A relinked line has its file's new path.
    audio = line.audio if line.audio.file.digest == last.audio.file.digest else last.audio
    is_whole = last.trim == (0, audio.duration) or (
        not line.imported and line.span[1] - line.span[0] > audio.duration / 2
    )
    trim = (0, np.inf) if is_whole else (float(last.trim[0]), float(last.trim[1]))
    names = folded(last.name), audio.path, audio.file.digest, last.audio.channel
    return LineSummary(number, *names, trim, folded(last.speaker), normalised(last.text), last.start)


def _middle(line: LineSummary, frames: int) -> int:
    return round((line.trim[0] * RATE + min(line.trim[1] * RATE, frames)) / 2)


def _excerpts(curves: np.ndarray, middles: np.ndarray, visemes: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return the visemes around some frames as (N, D) unit vectors, whose products are correlations."""
    frames = middles[:, None] + np.arange(-EXCERPT_RADIUS, EXCERPT_RADIUS + 1)
    excerpts = np.sqrt(curves[frames.clip(0, len(curves) - 1)][..., visemes].clip(0))
    excerpts = (excerpts - excerpts.mean(axis=1, keepdims=True)).reshape(len(middles), -1)
    return excerpts / (np.linalg.norm(excerpts, axis=1, keepdims=True) + 1e-3)


def translations(dialogue: Dialogue, project: Project) -> dict[SourceLine, Line]:
    """Match lines by their names, and the rest in order: each speaker's, or else all together.

    The translation may or may not have the lines that the animator removed, or took out of the scene.
    """
    left = [line for line in project.lines if line.start is not None or (line.imported and not line.is_dropped)]
    names = {speaker.id: folded(speaker.name) for speaker in project.speakers}

    def speaker_of(line: Line) -> str:
        return names.get(line.speaker or "") or folded(line.last_given.speaker or SOLE_SPEAKER)

    matches: dict[SourceLine, Line] = {}
    groupings: list[tuple[Callable[[SourceLine], str], Callable[[Line], str]]] = [
        (lambda source: folded(source.name), lambda line: folded(line.name)),
        (lambda source: folded(source.speaker), speaker_of),
        (lambda source: "", lambda line: ""),
    ]
    for key_of_source, key_of_line in groupings:
        sources = grouped((source for source in dialogue.lines if source not in matches), key_of_source)
        for key, lines in grouped(left, key_of_line).items():
            placed = sorted((line for line in lines if line.start is not None), key=lambda line: line.span)
            if len(sources[key]) == len(placed):
                matches.update(zip(sources[key], placed, strict=True))
            elif len(sources[key]) == len(lines):
                lines.sort(key=lambda line: line.last_given.start or 0)
                matches.update(zip(sources[key], lines, strict=True))
        taken = {line.id for line in matches.values()}
        left = [line for line in left if line.id not in taken]
    unmatched = (source for source in dialogue.lines if source not in matches)
    dialogue.skipped += (
        f"'{source.name}' is left out. Name it as the line that it translates." for source in unmatched
    )
    dialogue.lines = [source for source in dialogue.lines if source in matches]
    return matches


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
