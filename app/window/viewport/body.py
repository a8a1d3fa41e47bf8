"""The View menu's choice of an animation in the character's file, which plays under the face."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from ....engine.formats import own_body_clips
from ....widgets.viewport import FaceTile
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.face.puppet import Puppet
    from ....engine.formats.common.body import BodyMotion


class BodyClips(QObject):
    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._document = shell.document
        self.menu = shell.menus["View"].addMenu("&Body clip")
        self.listing = shell.watch(Worker(self))
        self.reading = shell.watch(Worker(self, self.listing.queue))
        self._playing: tuple[Puppet, BodyMotion] | None = None
        self._names: WeakKeyDictionary[Puppet, list[str]] = WeakKeyDictionary()
        self.menu.aboutToShow.connect(self._list)
        self.reading.failed.connect(lambda: self._choose(None))
        self.reading.cancelled.connect(lambda: self._choose(None))
        events = self._document.events
        shell.follow(self._read, events.puppet, events.timebase, events.body_clip)
        shell.follow(lambda: self.menu.setEnabled(bool(self._document.line)), events.line)

    def under(self, face: FaceTile) -> FaceTile:
        """Lay a face of the current frame over the body, if a clip is playing."""
        document = self._document
        if not self._playing or document.live or document.preview or not (shown := document.shown()):
            return face
        (puppet, motion), (take, frames, rate) = self._playing, shown.arguments
        if puppet is not document.puppet:
            return face
        return replace(face, pose=motion.under(face.pose, puppet, take, frames, rate), body=motion.at(frames))

    def _list(self) -> None:
        """Fill the menu. That reads the whole file, so it waits until the menu is opened."""
        if (puppet := self._document.puppet) and puppet not in self._names:
            self.menu.clear()
            self.menu.addAction("Reading…").setEnabled(False)
            self.listing.start("Reading the body clips", lambda _: own_body_clips(puppet), partial(self._offer, puppet))
        elif puppet:
            self._offer(puppet, self._names[puppet])

    def _offer(self, puppet: Puppet, names: Iterable[str]) -> None:
        self._names[puppet] = names = list(names)
        self.menu.clear()
        for name in (None, *names):
            action = self.menu.addAction((name or "None").replace("&", "&&"), partial(self._choose, name))
            action.setCheckable(True)
            action.setChecked(name == self._document.body_clip)
        if not names:
            self.menu.addAction("The character's file has no animations").setEnabled(False)

    def _choose(self, name: str | None) -> None:
        self._document.body_clip = name

    def _read(self) -> None:
        puppet, name, rate = self._document.puppet, self._document.body_clip, self._document.rate
        self.reading.drop()
        if not (puppet and name):
            self._play(None)
            return

        def read(_: object) -> tuple[Puppet, BodyMotion] | None:
            evaluate = own_body_clips(puppet).get(name)  # Another character may lack it.
            return (puppet, evaluate(rate)) if evaluate else None

        self.reading.start("Reading the body clip", read, self._play)

    def _play(self, playing: tuple[Puppet, BodyMotion] | None) -> None:
        if playing is not self._playing:
            self._playing = playing
            self.changed.emit()
