"""The lines' audio files: adding them, reading them, and noticing when they move or change."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication

from ....assets import SAMPLE_LINE
from ....engine.direction import Direction
from ....engine.errors import LipwrightError, explain
from ....engine.progress import Progress
from ....engine.project import Audio, Line, Media, Project
from ....engine.project.media import State
from ....widgets.parts import counted
from ..shell import Shell
from ..worker import Worker
from .sound import Sound, read_sound

SAMPLE_WORDS = "Hello! Give me a few words, or maybe a poem, and watch both my lips move."
FIRST_STEPS = "Press Space to play. Drop your own recordings on the window, or press F1 for the tutorial."
KEPT_SECONDS = 1200
"""The seconds of decoded audio kept in memory, besides the current line's."""


class AddedFiles(NamedTuple):
    lines: list[Line]
    sound: Sound | None
    """The sound of the first line."""
    problems: list[str]


class AudioFiles(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.adding, self.reading = shell.watch(Worker(self)), shell.watch(Worker(self))
        self.checking = Worker(self)
        self._shell, self._document = shell, shell.document
        self._waiting: list[tuple[Path, Direction]] = []
        self._media: list[Media] = []
        self._asked: Audio | None = None
        self._seen: dict[Media, tuple[tuple[int, ...], State]] = {}

        self.adding.idle.connect(self._waiting.clear)
        self._document.replaced.connect(self._forget)
        events = self._document.events
        events.project.connect(self._follow_project)
        shell.follow(self._read_current, events.line, events.states)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._follow_application)

    def add(self, paths: list[Path], undoable: bool = True, direction: Direction | None = None) -> None:
        """Add a line for each file, as one undo step. Start-up files are not `undoable`, and need no saving."""
        self._waiting += [(path, direction or Direction()) for path in paths]
        work = partial(_read_all, list(self._waiting))
        self.adding.start(f"Reading {paths[0].name}", work, partial(self._add_lines, undoable))

    def keep(self, audio: Audio, sound: Sound) -> None:
        kept = {other: each for other, each in self._document.sounds.items() if other != audio}
        current = self._document.line.audio if self._document.line else None
        for other in [other for other in kept if other != current]:
            if sum(each.duration for each in kept if each != current) > KEPT_SECONDS:
                del kept[other]
        self._document.sounds = kept | {audio: sound}

    def check_files(self) -> None:
        """Check whether each file is intact, changed or missing. Read only those whose size or date changed."""
        work = partial(self._read_states, self._document.project.media)
        self.checking.start("", work, partial(setattr, self._document, "states"), deferred=True)

    def _add_lines(self, undoable: bool, files: AddedFiles) -> None:
        document, lines = self._document, files.lines
        if files.sound:
            self.keep(lines[0].audio, files.sound)

        def added(project: Project) -> Project:
            if project.speakers:
                return project.with_lines_at_end(lines, (document.speaker or project.speakers[0]).id)
            return replace(project, lines=(*(() if self._is_only_the_sample() else project.lines), *lines))

        if lines and undoable:
            document.edit(f"add {counted(len(lines), 'line').removeprefix('1 ')}", added(document.project))
        elif lines:
            document.amend(added)
        if lines and not document.in_scene:
            document.choose_line(lines[0].id)
            self._shell.hint(FIRST_STEPS if lines[0].audio.path == SAMPLE_LINE else "")
        if problems := files.problems:
            more = f" {counted(len(problems) - 1, 'other file')} could not be read either." if problems[1:] else ""
            self._shell.notice.warn(problems[0] + more)

    def _is_only_the_sample(self) -> bool:
        """Return whether the project holds only the unedited sample line, which the user's own lines replace."""
        document, lines = self._document, self._document.project.lines
        untouched = document.path is None and document.saved is not None and lines == document.saved.lines
        return untouched and [line.audio.path for line in lines] == [SAMPLE_LINE]

    def _forget(self) -> None:
        self.adding.drop()
        self._media = []

    def _follow_project(self, project: Project) -> None:
        if (media := project.media) != self._media:
            self._media = media
            self.check_files()

    def _follow_application(self, state: Qt.ApplicationState) -> None:
        """Check the files when the app becomes active, since another program may have changed them."""
        if state == Qt.ApplicationState.ApplicationActive:
            self.check_files()

    def _read_current(self) -> None:
        document, line = self._document, self._document.line
        wanted = (
            line.audio if line and not document.sound and document.states.get(line.audio.file) == "intact" else None
        )
        if wanted != self._asked:
            self._asked = wanted
            self.reading.drop()
            if wanted:
                work, done = partial(_read_again, wanted), partial(self._was_read, wanted)
                self.reading.start(f"Reading {wanted.path.name}", work, done, deferred=True)

    def _was_read(self, audio: Audio, sound: Sound | None) -> None:
        if sound:
            self.keep(audio, sound)
        else:
            self.check_files()

    def _read_states(self, files: list[Media], progress: Progress) -> dict[Media, State]:
        states: dict[Media, State] = {}
        for media in files:
            progress("", 0)
            try:
                status = media.path.stat()
            except OSError:
                states[media] = "missing"
                continue
            stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if media not in self._seen or self._seen[media][0] != stamp:
                self._seen[media] = (stamp, media.state())
            states[media] = self._seen[media][1]
        return states


def _read_all(waiting: list[tuple[Path, Direction]], progress: Progress) -> AddedFiles:
    from ....engine.audio.recording import load_recording

    lines, first, problems = list[Line](), None, []
    for path, direction in waiting:
        try:
            sound = None if first else read_sound(path, None, progress)
            line = Line.of(Audio.of(sound.recording if sound else load_recording(path, None, progress)))
            lines.append(replace(line, direction=direction, transcript=SAMPLE_WORDS if path == SAMPLE_LINE else ""))
            first = first or sound
        except (LipwrightError, OSError) as error:
            problems.append(explain(error))
    return AddedFiles(lines, first, problems)


def _read_again(audio: Audio, progress: Progress) -> Sound | None:
    """Decode a line's audio. Return None if the file has changed since the last check."""
    try:
        sound = read_sound(audio.path, audio.channel, progress)
    except (LipwrightError, OSError):
        if audio.file.is_at(audio.path):
            raise
        return None
    return sound if audio.file.is_at(audio.path) else None
