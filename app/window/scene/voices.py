"""Keeps the scene's mixed sound and its list of problems up to date with the project."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....engine.progress import Progress
from ....engine.project import Media
from ....engine.project.media import State
from ..lines.sound import FULL_RATE
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.audio.mix import Mix, SoundCache
    from ....engine.scene import Problem, Scene


class Voices(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.mixing, self.decoding = Worker(self), shell.watch(Worker(self))
        self._document = shell.document
        self._cache: SoundCache | None = None
        self._digests: dict[Path, str] = {}
        """The content of each path that the cache may hold."""
        self._asked: object = None
        self.mixing.failed.connect(shell.notice.warn)
        self._document.replaced.connect(self._forget)
        events = self._document.events
        shell.follow(self._mix, events.project, events.states, events.line_id)

    def _forget(self) -> None:
        self.mixing.drop()
        self.decoding.drop()
        last_reference, self._cache, self._digests, self._asked = [self._cache], None, {}, None
        self._document.voices, self._document.problems = None, ()
        if last_reference[0]:
            self.decoding.queue.submit(last_reference.clear)  # Deleting its large file is too slow for this thread.

    def _mix(self) -> None:
        document = self._document
        if document.project.speakers:
            self.mixing.start("", partial(_mixed, document.scene, document.states), self._play, deferred=True)
        else:
            self._forget()

    def _play(self, mixed: tuple[Mix, tuple[Problem, ...]]) -> None:
        """Hand the mix to playback, and decode its recordings, those nearest the playhead first."""
        from ....engine.audio.mix import Mix, SoundCache

        document, (mix, problems) = self._document, mixed
        digests = {line.audio.path: line.audio.file.digest for line in document.project.lines}
        if not self._cache or any(self._digests.get(path, digest) != digest for path, digest in digests.items()):
            self._cache, self._digests = SoundCache(FULL_RATE), {}
        self._digests |= digests
        cache = self._cache
        document.voices, document.problems = partial(mix.window, cache), problems
        if (asked := (cache, document.line_id, {(it.path, it.channel) for it in mix.tracks})) != self._asked:
            self._asked, now = asked, document.scene_time(document.playhead) or 0

            def decode(progress: Progress) -> None:
                nearest = sorted(mix.tracks, key=lambda track: abs(track.origin + track.start - now))
                Mix(tuple(nearest)).load(cache, progress)

            self.decoding.start("Reading the voices", decode, lambda _: None, deferred=True)


def _mixed(scene: Scene, states: Mapping[Media, State], progress: Progress) -> tuple[Mix, tuple[Problem, ...]]:
    silent = {media for media in scene.project.media if states.get(media) != "intact"}
    return scene.sound(without=silent), tuple(scene.problems(states))
