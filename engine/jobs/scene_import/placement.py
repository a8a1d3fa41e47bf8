"""Putting a source's lines at their times in a scene, and keeping the starts that the animator set."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from ...project import Line, Project
from ...project.line import LONGEST_SCENE, Imported
from ...project.project import PAUSE
from ...scene.translation import translated
from ...system.paths import folded
from ..file_names import numbered
from .reactions import retimed, time_map
from .sources import Dialogue, SourceLine

LONGEST_DELAY = 600
"""An updated scene keeps its first frame if the new timecodes start at most this many seconds later."""
TOLERANCE = Fraction(1, 25)
"""Seconds. Times that differ by less have only been rounded to other frames."""


def with_removed_lines(project: Project) -> tuple[Project, set[str]]:
    """Put the removed lines back with no start, and return their ids. They keep their time in the source's layout."""
    lines, ids = list(project.lines), set()
    for given in project.removed:
        earlier = sum((line.imported.start or 0) < (given.start or 0) for line in lines if line.imported)
        lines.insert(earlier, removed := Line(given.name, given.audio, imported=given))
        ids.add(removed.id)
    return replace(project, lines=tuple(lines), removed=()), ids


def with_placed(
    project: Project,
    lines: Mapping[SourceLine, Line],
    matches: Mapping[SourceLine, Line],
    dialogue: Dialogue,
    removed: Collection[str],
) -> Project:
    """Give the lines their starts, and take those that the source no longer has out of the scene."""
    project, delay = _with_first_frame(project, dialogue)
    earlier = {line.id: line for line in project.lines}
    was_imported = any(line.imported for line in project.lines)
    unmoved = set() if was_imported else _at_default_starts(project, matches)
    unread = {line.id for line in project.lines if folded(line.last_given.audio.path.name) in dialogue.unread}
    unread -= {line.id for line in lines.values()}
    laid_out = list(_laid_out(lines, dialogue, delay, _ends_before(lines, earlier, unread)))
    shift = _common_shift((earlier[line.id].imported, now) for _, line, now in laid_out if line.id in earlier)
    placed: dict[str, Line] = {}
    following = Fraction(0)
    for source, line, now in laid_out:
        if line.id in unmoved:
            start: Fraction | None = _given_start(line, now)
        else:
            start = _start(line, earlier.get(line.id), now, shift, following if source.start is None else None)
        placed[line.id] = line = replace(line, imported=now).with_start(start if line.speaker else None)
        following = following if line.start is None else max(following, line.span[1] + PAUSE)

    kept = {id: line for id, line in placed.items() if id not in removed}
    placed |= _named(kept, earlier, follows_source=not dialogue.is_numbered)
    move = time_map((matches[source], placed[line.id]) for source, line, _ in laid_out if source in matches)

    def unmatched(line: Line) -> Line:
        is_animators = not line.imported and (was_imported or line.start is None)
        if is_animators or line.id in unread:
            return line.with_start(move(float(line.start))) if move and line.start is not None else line
        return replace(line, start=None, imported=replace(line.last_given, start=None))

    return replace(
        project,
        lines=(*placed.values(), *(unmatched(line) for line in project.lines if line.id not in placed)),
        speakers=tuple(retimed(speaker, move) for speaker in project.speakers) if move else project.speakers,
        length=min(dialogue.length, Fraction(LONGEST_SCENE)),
    )


def _with_first_frame(project: Project, dialogue: Dialogue) -> tuple[Project, Fraction]:
    """Keep the scene's first frame if the source's is a little later, and return the seconds between them."""
    if (first := dialogue.start_frame) is None:
        return project, Fraction(0)
    own = project.start_frame if project.source_start_frame is None else project.source_start_frame
    if project.lines and 0 <= (delay := (first - own) / project.rate) <= (0 if dialogue.length else LONGEST_DELAY):
        return replace(project, source_start_frame=own), delay
    return replace(project, start_frame=first, source_start_frame=first), Fraction(0)


def _at_default_starts(project: Project, matches: Mapping[SourceLine, Line]) -> set[str]:
    """Return the ids of the lines that still start where a source with no starts put them.

    It is for a scene that has no record of what its source gave, as in version 4 of the format.
    """
    sources = {line.id: source for source, line in reversed(list(matches.items()))}
    ids, following = set(), Fraction(0)
    for line in project.lines:
        source = sources.get(line.id)
        first, last = (Fraction(0), line.audio.duration) if source and not any(source.trim) else line.trim
        start = line.span[0] if source and source.start is not None else following
        if source and source.start is None and line.start == start + line.trim_start - first:
            ids.add(line.id)
        following = max(following, start + last - first + PAUSE)
    return ids


def _ends_before(
    lines: Mapping[SourceLine, Line], earlier: Mapping[str, Line], unread: Collection[str]
) -> dict[str, Fraction]:
    """Map lines' ids to the end of the `unread` lines that came before them in the source, which keep their time."""
    given = {id: line.imported for id, line in earlier.items() if line.imported}
    spans = {id: (it.start, it.start + it.trim[1] - it.trim[0]) for id, it in given.items() if it.start is not None}
    unread_spans = [spans[id] for id in unread if id in spans]
    return {
        line.id: max(ends)
        for line in lines.values()
        if line.id in spans and (ends := [end for start, end in unread_spans if start < spans[line.id][0]])
    }


def _laid_out(
    lines: Mapping[SourceLine, Line], dialogue: Dialogue, delay: Fraction, ends_before: Mapping[str, Fraction]
) -> Iterator[tuple[SourceLine, Line, Imported]]:
    """Yield each line with what its source gives, and the start that it would have with no edits."""
    following = Fraction(0)
    for source, line in lines.items():
        assert line.imported
        if line.id in ends_before:
            following = max(following, ends_before[line.id] + PAUSE)
        start, (first, last) = following if source.start is None else source.start + delay, line.imported.trim
        if start > LONGEST_SCENE:
            dialogue.skipped.append(f"'{source.name}' is left out. It starts after {LONGEST_SCENE // 3600} hours.")
            continue
        following = max(following, start + last - first + PAUSE)
        yield source, line, replace(line.imported, start=start)


def _named(lines: dict[str, Line], earlier: Mapping[str, Line], follows_source: bool) -> dict[str, Line]:
    """Apply the names that the source has changed. Number any that repeat, so that each line's file keeps its name."""

    def name_of(line: Line) -> str:
        last = earlier[line.id].imported if line.id in earlier else None
        return line.imported.name if follows_source and line.imported and last and line.name == last.name else line.name

    oldest_first = sorted(lines.values(), key=lambda line: line.id not in earlier or name_of(line) != line.name)
    names = numbered({line.id: name_of(line) for line in oldest_first})
    return {id: replace(line, name=names[id]) for id, line in lines.items()}


def _common_shift(pairs: Iterable[tuple[Imported | None, Imported]]) -> Fraction:
    """Return the seconds by which the source has moved all of several lines, or else 0."""
    shifts = [
        now.start - last.start for last, now in pairs if last and last.start is not None and now.start is not None
    ]
    return shifts[0] if len(shifts) > 1 and max(shifts) - min(shifts) < TOLERANCE else Fraction(0)


def _start(
    line: Line, earlier: Line | None, now: Imported, shift: Fraction, following: Fraction | None
) -> Fraction | None:
    """Start a line where its source puts its sound, unless the animator's start stands.

    `following` is the end of the lines before it, if the source gives no start.
    """
    last, given = earlier.imported if earlier else None, _given_start(line, now)
    if not (earlier and earlier.speaker) or earlier.is_dropped or (not last and earlier.start is None):
        return given if following is None else following
    if not last or last.start is None or now.start is None:
        return given if following is None else earlier.start
    if earlier.start == _given_start(earlier, last):
        return given
    longer = (now.trim[1] - now.trim[0]) - (last.trim[1] - last.trim[0])
    is_recut = now.trim != last.trim and (now.audio.content == last.audio.content or abs(longer) > TOLERANCE)
    if following is None and (abs(now.start - last.start - shift) >= TOLERANCE or (is_recut and now.trim[0])):
        return given
    return None if line.start is None else line.start + shift


def _given_start(line: Line, imported: Imported) -> Fraction:
    """Return the start at which a line's sound is where its source put it, whatever the animator's trim."""
    is_sources = line.audio.content == imported.audio.content
    return (imported.start or Fraction(0)) + (line.trim_start - imported.trim[0]) * is_sources


def with_translated(
    project: Project, lines: Mapping[SourceLine, Line], matches: Mapping[SourceLine, Line], dialogue: Dialogue
) -> Project:
    """Give lines their translations. The result can be updated from the translation's source."""
    copies = {}
    for source, new, now in _laid_out(lines, dialogue, _with_first_frame(project, dialogue)[1], {}):
        copy = replace(translated(matches[source], new), imported=now)
        keeps_start = copy.start is None or source.start is None or dialogue.start_frame
        copies[copy.id] = copy if keeps_start else copy.with_start(source.start)
    kept = (line for line in project.lines if line.start is not None and line.id not in copies)
    dialogue.skipped += (f"'{line.name}' has no translation, and keeps its recording." for line in kept)
    others = (line if line.is_dropped else replace(line, imported=None) for line in project.lines)
    return replace(project, lines=tuple(copies.get(line.id, line) for line in others))


def changes(earlier: Project, project: Project) -> str:
    """Say what an update did to a scene's lines."""
    before = {line.id: line for line in earlier.lines}
    pairs = [(before[line.id], line) for line in project.lines if line.id in before]
    counts = {
        "new": len(project.lines) - len(pairs),
        "re-recorded": sum(old.audio.content != new.audio.content for old, new in pairs),
        "moved or trimmed": sum(new.start is not None and old.span != new.span for old, new in pairs),
        "with other words": sum(old.transcript != new.transcript for old, new in pairs),
        "given to another speaker": sum(old.speaker != new.speaker for old, new in pairs),
        "taken out": sum(old.start is not None and new.start is None for old, new in pairs),
    }
    listed = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    removed = f" Left out, since you removed them: {len(project.removed):,}." if project.removed else ""
    return (f"Lines updated: {listed}." if listed else "No line has changed.") + removed
