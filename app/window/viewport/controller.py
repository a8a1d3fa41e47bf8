"""Shows the document's face, or the faces that are compared, in the viewport."""

from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QSplitter, QToolBar, QToolButton

from ....engine.models.styling.choice import title
from ....engine.project import Variant
from ....engine.renderer.look import Surface
from ....widgets.parts import boxed, column, row
from ....widgets.status import QUIET_MS
from ....widgets.viewport import FaceTile, Viewport
from ..shell import Shell
from .body import BodyClips
from .heat_map import HeatMapController
from .reference import ReferenceVideo
from .shots import Shots
from .tools import Tools

SURFACES: tuple[Surface, ...] = ("shaded", "clay", "wireframe")
MOST_SET_UP = 8
"""How many of a scene's characters are kept ready to draw."""
COMPARING = "Click a face to choose it. Esc goes back to one face."


class ViewportController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._document = document = shell.document
        self.viewport = viewport = Viewport()
        self._awaiting_take = QTimer(self, singleShot=True, interval=QUIET_MS)
        self.difference, self.tools = HeatMapController(shell), Tools(shell, viewport)
        self.shots = Shots(shell, viewport)
        self._add_actions(shell)
        faces = QSplitter(childrenCollapsible=False)
        faces.addWidget(viewport)
        faces.addWidget(self.reference.pane)
        self.reference.action.toggled.connect(lambda: faces.setSizes([faces.width()] * 2))
        self.rows = column(row(self._strip(), faces, spacing=0), spacing=0)
        self.rows.setStretch(0, 1)
        self.widget = boxed(self.rows)
        self.widget.setFocusProxy(viewport)

        shell.queues.append(viewport.renderer.queue)
        shell.closing.connect(viewport.renderer.close)
        viewport.picked.connect(lambda index: document.adopt(document.compared[index]))
        viewport.drawn.connect(lambda: setattr(document, "picture_delay", viewport.renderer.delay))
        self.difference.measured.connect(viewport.show_heat_map)
        self.body.changed.connect(self._show_faces)
        self._awaiting_take.timeout.connect(self._show_faces)
        events = document.events
        events.compared.connect(lambda compared: shell.hint(COMPARING if compared else ""))
        document.stepped.connect(lambda: shell.hint(COMPARING) if document.compared else None)
        events.line_id.connect(self._await_take, max_args=0)
        # The document is empty for a moment before it shows an opened project, and that must not be drawn.
        document.opening.connect(lambda project: self._awaiting_take.start() if project.lines else None)
        causes = (events.line, events.puppet, events.timebase, events.preview, events.compared)
        shell.follow(self._show_faces, *causes, events.live, events.moment)
        for event in (events.project, events.puppets, events.view):
            event.connect(self._follow_cast, max_args=0)
        # A line waits for its own event, by which time the speaker's puppet has come.
        events.speaker.connect(lambda: self._show_faces() if document.in_scene else None)
        events.playhead.connect(self._show_faces, max_args=0)

    def _add_actions(self, shell: Shell) -> None:
        document, viewport, group = self._document, self.viewport, QActionGroup(self)
        shell.menus["View"].addSeparator()
        self.surfaces = {
            name: shell.action("View", f"&{name.capitalize()}", partial(viewport.set_surface, name), str(key), name)
            for key, name in enumerate(SURFACES, 1)
        }
        for action in self.surfaces.values():
            group.addAction(action).setCheckable(True)
        self.surfaces["shaded"].setChecked(True)
        shell.menus["View"].addSeparator()
        self.close_up = shell.action("View", "&Mouth close-up", self._close_in, "4", "mouth", checkable=True)
        self.reframe = shell.action("View", "&Frame the face", viewport.reframe, "F", "frame")
        self.reference = ReferenceVideo(shell)
        self.body = BodyClips(shell)
        leave = partial(setattr, document, "compared", ())
        self.leave = shell.action("View", "Stop comparing", leave, "Esc", "close", enabled=lambda: document.compared)
        shell.menus["View"].addSeparator()
        # A close-up moves with the head, so it would show nothing of a turn.
        self.tools.handle_chosen.connect(partial(self.close_up.setChecked, False))

    def _strip(self) -> QToolBar:
        """Create the viewport's toolbar. When it is too short, its last buttons move into a menu."""
        strip = QToolBar(orientation=Qt.Orientation.Vertical, iconSize=QSize(18, 18))
        for group in (
            self.tools.choices.values(),
            self.surfaces.values(),
            (self.close_up, self.reframe, self.reference.action),
        ):
            if strip.actions():
                strip.addSeparator()
            strip.addActions(list(group))
        self.leave.enabledChanged.connect(lambda shown: (strip.addAction if shown else strip.removeAction)(self.leave))
        for button in strip.findChildren(QToolButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return strip

    def _close_in(self, close_up: bool) -> None:
        if close_up:
            self.tools.choose_orbit()
        self.viewport.set_close_up(close_up)

    def _await_take(self) -> None:
        """Delay drawing a line that has no take yet: the rest pose would only flash, and would slow the generation."""
        if self._document.line and not self._document.variant:
            self._awaiting_take.start()

    def _follow_cast(self) -> None:
        self.viewport.cast = tuple(dict.fromkeys(self._document.puppets.values()))[:MOST_SET_UP]
        if self._document.project.speakers:
            self._show_faces()

    def _show_faces(self) -> None:
        document = self._document
        if document.in_scene and not (document.live or document.preview):
            self.shots.show()
            return
        self.shots.stop()
        if document.variant:
            self._awaiting_take.stop()
        if not (puppet := document.puppet) or self._awaiting_take.isActive():
            return
        chosen = document.variant.id if document.variant else None
        faces = [
            self.body.under(FaceTile(pose, _caption(variant), variant.id == chosen) if variant else FaceTile(pose))
            for variant in document.compared or (None,)
            if (pose := document.pose(variant))
        ]
        self.viewport.show_faces(puppet, faces, self.difference.map)


def _caption(variant: Variant) -> str:
    """Return a compared face's caption: the take's name and style, or only the style if that is its name."""
    style = title(variant.draw.style)
    return style if variant.name == style else f"{variant.name}: {style}"
