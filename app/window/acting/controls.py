"""Binds the panels of sliders to the current line's direction."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt

from ....engine.direction import EMOTIONS, Curve, Direction, Key, control
from ....engine.direction.direction import SAME_BLINK
from ....engine.face.take import Take
from ....engine.progress import Progress
from ....widgets.dialogs.files import documents, pick_file
from ....widgets.panels.controls import Address, ControlPanel, EmotionPanel, FacePanel, HeadPanel
from ..shell import Shell
from ..worker import Worker
from .presets import Presets
from .voice_emotions import VoiceEmotions

PICTURES = "Videos and photos (*.mp4 *.mov *.mkv *.webm *.avi *.flv *.jpg *.jpeg *.png *.webp)"


class Controls(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tracking = shell.watch(Worker(self))
        self._shell, self._document = shell, shell.document
        self._held: float | None = None
        """The time at which a drag keys, which playback must not move."""
        self.voice_emotions = VoiceEmotions(shell)
        self._add_actions()
        self.presets = Presets(shell, self._set_emotions)
        self.emotion = EmotionPanel(
            save=self.presets.save, delete=self.presets.delete, hear=self.voice_emotions.action, key=self.key_emotions,
            borrow=self.borrow_expression, unborrow=self.unborrow,
        )  # fmt: skip
        self.presets.attach(self.emotion.presets)
        self.head, self.face = HeadPanel(borrow=self.borrow_head, blink=self.blink), FacePanel()
        self.panels: dict[str, ControlPanel] = {"emotion": self.emotion, "head": self.head, "face": self.face}
        for name, panel in self.panels.items():
            shell.add_dock(name, name.capitalize(), panel, Qt.DockWidgetArea.RightDockWidgetArea)
            panel.changed.connect(self._set)
            panel.finished.connect(self._release)
            panel.key_toggled.connect(self._toggle_key)
            panel.reset.connect(self._reset)
            panel.readdressed.connect(self._show)
        self.head.fixed.clicked.connect(self._fix_head)
        events = self._document.events
        shell.follow(self._show, events.line, events.timebase, events.live)
        events.playhead.connect(self._show_keyed, max_args=0)
        self._document.replaced.connect(self.tracking.drop)

    def _add_actions(self) -> None:
        document = self._document
        action = partial(self._shell.action, "Direct", enabled=lambda: document.line)
        self.key_emotions = action(
            "&Key the emotions", self._key_emotions, "Shift+K", "keyed",
            "Key this mix at the playhead. From then on, moving a slider keys it.", "Key this mix",
        )  # fmt: skip
        self.blink = action(
            "Add or remove a &blink", self._toggle_blink, "B", tip="At the playhead", enabled=lambda: document.variant
        )
        self._shell.menus["Direct"].addSeparator()
        film = partial(action, picture="film", short="From a video or photo…")
        self.borrow_head = film(
            "&Head from a video or photo…", partial(self._pick_film, "head"),
            tip="A video's head motion, from the playhead on, or a photo's pose",
        )  # fmt: skip
        self.borrow_expression = film(
            "E&xpression from a video or photo…", partial(self._pick_film, "expression"),
            tip="A video's expression, from the playhead on, or a photo's",
        )  # fmt: skip
        self.unborrow = action(
            "Remove that expression",
            lambda: document.direct("remove expression", document.direction.without_layer("expression")),
            picture="remove", enabled=lambda: "expression" in document.direction.curves,
        )  # fmt: skip

    def _key_here(self, curve: Curve, time: float) -> Key | None:
        """The one on this frame."""
        nearest = min(curve.keys, key=lambda key: abs(key.time - time), default=None)
        return nearest if nearest and abs(nearest.time - time) <= 0.5 / self._document.rate else None

    def _keyed(self, curve: Curve, time: float, value: float) -> Curve:
        here = self._key_here(curve, time)
        return curve.with_keys([replace(here, value=value) if here else Key(time, value)])

    def _valued(self, direction: Direction, address: Address, value: float, time: float) -> Direction:
        """A curve with keys gets one at that time. Any other is set for the whole line."""
        curve = direction.curve(*address)
        return direction.with_curve(
            address[0], self._keyed(curve, time, value) if curve.keys else Curve(value=value), address[1]
        )

    def _set(self, address: Address, value: float, dragging: bool) -> None:
        document = self._document
        time = document.now if self._held is None else self._held
        self._held, document.curve = time if dragging else None, address
        document.direct(_label(address), self._valued(document.direction, address, value, time), dragging)

    def _release(self) -> None:
        self._held = None
        self._document.finish_drag()
        self._show()

    def _set_emotions(self, mix: dict[str, float]) -> None:
        """Where any emotion is keyed the whole mix is, or the rest would change all along the line."""
        direction, time = self._document.direction, self._document.now
        if any(direction.curve(name).keys for name in EMOTIONS):
            direction = self._with_emotions_keyed(direction)
        for name in EMOTIONS:
            direction = self._valued(direction, (name, "control"), mix.get(name, 0), time)
        self._document.direct("emotions", direction)

    def _key_emotions(self) -> None:
        document = self._document
        document.direct("key emotions", self._with_emotions_keyed(document.direction))

    def _with_emotions_keyed(self, direction: Direction) -> Direction:
        time = self._document.now
        for name in EMOTIONS:
            direction = direction.with_curve(
                name, self._keyed(direction.curve(name), time, direction.value(name, time))
            )
        return direction

    def _toggle_key(self, address: Address) -> None:
        document, (name, layer) = self._document, address
        curve, value = document.direction.curve(name, layer), document.direction.value(name, document.now, layer)
        document.curve = address
        if here := self._key_here(curve, document.now):
            label, curve = "remove key", replace(curve.without_keys(here.time), value=value)
        else:
            label, curve = "add key", curve.with_key(document.now, value)
        document.direct(label, document.direction.with_curve(name, curve, layer))

    def _reset(self, address: Address) -> None:
        name, layer = address
        reset = self._document.direction.with_value(name, control(name, layer).default, None, layer)
        self._document.direct(f"reset {_label(address)}", reset)

    def _fix_head(self, fixed: bool) -> None:
        self._document.direct("fix the head", self._document.direction.with_value("head_motion", 0 if fixed else 1))

    def _toggle_blink(self) -> None:
        from ....engine.layers.performance import Performance

        document, direction, now = self._document, self._document.direction, self._document.now
        if document.variant:
            near = Performance(document.variant.generated, direction).blinks(now - SAME_BLINK, now + SAME_BLINK)
            if len(near):
                document.direct("remove blink", direction.without_blink(float(near[0])))
            else:
                document.direct("add blink", direction.with_blink(now))

    def _pick_film(self, part: str) -> None:
        document = self._document
        if path := pick_file(self._shell, document.folder or documents(), f"Take the {part} from", PICTURES):
            done = partial(self._borrow, part, document.line_id, document.now)
            self.tracking.start(f"Tracking {path.name}", partial(_track, path), done)

    def _borrow(self, part: str, id: str | None, start: float, take: Take) -> None:
        from ....engine.direction.borrow import with_expression_of, with_head_of

        lay: Callable[[Direction, Take, float], Direction] = with_head_of if part == "head" else with_expression_of
        if line := self._document.project.line(id):
            self._document.edit_line(f"take the {part}", replace(line, direction=lay(line.direction, take, start)))

    def _show(self) -> None:
        direction = self._document.direction
        for panel in self.panels.values():
            panel.setEnabled(bool(self._document.line or self._document.live))
        self._show_sliders(keyed_only=False)
        self.head.fixed.setChecked(direction.curve("head_motion") == Curve(value=0))
        self.face.mark_shapes({*direction.curves.get("gain", ()), *direction.curves.get("offset", ())})

    def _show_keyed(self) -> None:
        self._show_sliders(keyed_only=True)

    def _show_sliders(self, keyed_only: bool) -> None:
        direction, now, mix = self._document.direction, self._document.now, {}
        for panel in self.panels.values():
            for (name, layer), slider in panel.sliders.items():
                curve = direction.curves.get(layer, {}).get(name)
                if curve and curve.keys:
                    value = direction.value(name, now, layer)
                    slider.show_value(value, "on_key" if self._key_here(curve, now) else "keyed")
                else:
                    value = curve.value if curve else slider.control.default
                    if not keyed_only:
                        slider.show_value(value)
                if name in EMOTIONS and value:
                    mix[name] = value
        self.presets.show_mix(mix)


def _label(address: Address) -> str:
    name, layer = address
    return control(name).title.lower() if layer == "control" else f"{name} {layer}"


def _track(path: Path, progress: Progress) -> Take:
    from ....engine.capture.expression import track_expression

    return track_expression(path, progress)
