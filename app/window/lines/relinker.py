"""Changing a line's audio: to the same file in a new place, to another channel, or to a new recording."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ....engine.errors import LipwrightError
from ....engine.progress import Progress
from ....engine.project import Audio, Line, Media, Project
from ....widgets.dialogs.files import AUDIO, documents, pick_file
from ....widgets.parts import ask, counted
from ..performance.model_cache import ModelCache
from ..shell import Shell
from ..worker import Worker
from .audio_files import AudioFiles
from .sound import Sound, read_sound


class Relinker(QObject):
    def __init__(self, shell: Shell, audio_files: AudioFiles, model: ModelCache) -> None:
        super().__init__(shell)
        self.searching, self.rerecording = shell.watch(Worker(self)), shell.watch(Worker(self))
        self._shell, self._document, self._audio_files, self._model = shell, shell.document, audio_files, model
        self._reported: tuple[object, ...] = ()
        for worker in (self.searching, self.rerecording):
            self._document.replaced.connect(worker.drop)
        shell.follow(self._report_state, self._document.events.states, self._document.events.line_id)

    def locate(self, media: Media) -> None:
        """Ask the user for one missing file, and search its folder for the others."""
        start = self._document.folder or documents()
        if path := pick_file(
            self._shell, start, f"Where is {media.path.name}?", f"Files of the same type (*{media.path.suffix})"
        ):
            work = partial(_find, self._document.project, media, path)
            self.searching.start("Looking for files", work, partial(self._found, media, path))

    def relink(self) -> None:
        """Locate the current line's file if it is missing, or re-record from it if it has changed."""
        if line := self._document.line:
            if self._document.state(line.audio.file) == "missing":
                self.locate(line.audio.file)
            else:
                self.rerecord(line, line.audio.path, line.audio.channel)

    def pick_recording(self) -> None:
        line, folder = self._document.line, self._document.folder or documents()
        if line and (path := pick_file(self._shell, folder, f"Choose the new recording of {line.name}", AUDIO)):
            self.rerecord(line, path)

    def choose_channel(self, channel: int | None) -> None:
        if (line := self._document.line) and channel != line.audio.channel:
            self.rerecord(line, line.audio.path, channel, "channel")

    def rerecord(self, line: Line, path: Path, channel: int | None = None, label: str = "re-record") -> None:
        work = partial(self._realign, line, path, channel, self._document.device)
        self.rerecording.enqueue(line.id, f"Aligning {path.name}", work, partial(self._realigned, line, label))

    def _realign(
        self, line: Line, path: Path, channel: int | None, device: str, progress: Progress
    ) -> tuple[Line, Sound]:
        from ....engine.project.rerecord import rerecord

        sound = read_sound(path, channel, progress)
        audio = Audio.of(sound.recording)
        performer, speech = self._model.encode(audio, sound, device, progress)
        return rerecord(line, audio, speech, performer, progress), sound

    def _realigned(self, old: Line, label: str, result: tuple[Line, Sound]) -> None:
        (new, sound), before = result, self._document.project
        now = before.line(old.id)
        if now is old:
            self._audio_files.keep(new.audio, sound)
            after = before.with_rerecorded(new)
            self._document.edit(label, after, of=new)
            news = [f"The timeline flags {counted(len(new.doubts), 'place')} to check."] if new.doubts else []
            if len(after.lines) > len(before.lines):
                news.append("The old line is kept below this one, since it has a starred take.")
            if news:
                self._shell.notice.tell(" ".join(["Re-recorded.", *news]))
        elif now:  # It was edited meanwhile, and those edits must move too.
            self.rerecord(now, new.audio.path, new.audio.channel, label)

    def _found(self, wanted: Media, picked: Path, moves: dict[Media, Path]) -> None:
        project = self._document.project
        for media, path in moves.items():
            project = project.with_moved(media, path)
        self._document.edit("relink", project)
        if wanted in moves:
            return
        line = next(
            (line for line in (self._document.line, *project.lines) if line and line.audio.file == wanted), None
        )
        question = f"{picked.name} is not the file that was animated. Use it as a new recording of the line?"
        if line and ask(self._shell, question, "Re-record"):
            self.rerecord(line, picked)

    def _report_state(self) -> None:
        document, notice = self._document, self._shell.notice
        media = document.line.audio.file if document.line else None
        state = document.state(media)
        if (media, state) == self._reported:
            return
        self._reported = media, state
        if media and state == "missing":
            sentence = f"{media.path.name} is missing. The takes are kept, but there is no sound."
            notice.tell(sentence, "Locate…", self.relink, "problem", topic="audio")
        elif media and state == "changed":
            sentence = f"{media.path.name} has changed since it was animated."
            notice.tell(sentence, "Use the new recording", self.relink, "problem", topic="audio")
        else:
            notice.withdraw("audio")


def _find(project: Project, wanted: Media, picked: Path, progress: Progress) -> dict[Media, Path]:
    from ....engine.project.relink import relinked

    found = {(media.size, media.digest): media.path for media in relinked(project, [picked.parent], progress).media}
    missing = [media for media in project.media if not os.access(media.path, os.F_OK)]
    moves = {media: path for media in missing if os.access(path := found[media.size, media.digest], os.F_OK)}
    if wanted not in moves and wanted in (project.character, *(each.character for each in project.speakers)):
        raise LipwrightError(f"{picked.name} is not the project's character: open it as a new one instead.")
    return moves
