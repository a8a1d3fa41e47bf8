"""Binds the panels of sliders to the direction of the current line, or of the speaker in a scene."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt

from ....engine.direction import EMOTIONS, Curve, Direction, control
from ....engine.direction.direction import SAME_BLINK
from ....engine.direction.keying import emotion_keys, key_near, with_emotions_keyed, with_key_near
from ....widgets.panels.controls import Address, ControlPanel, EmotionPanel, FacePanel, HeadPanel
from ....widgets.parts import counted
from ..shell import Shell
from .borrowing import Borrowing
from .presets import Presets
from .voice_emotions import VoiceEmotions


class Controls(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._document = shell, shell.document
        self._held: float | None = None
        """The time at which the current drag sets its key, fixed so that playback does not move it."""
        self._report = ""
        """What the last change did to the selected lines."""
        self.voice_emotions = VoiceEmotions(shell)
        self._add_actions()
        self.borrowing = Borrowing(shell)
        self.presets = Presets(shell, self._apply_preset)
        self.emotion = EmotionPanel(
            save=self.presets.save, delete=self.presets.delete, detect=self.voice_emotions.action,
            key=self.key_emotions, borrow=self.borrowing.expression, unborrow=self.borrowing.remove,
        )  # fmt: skip
        self.presets.attach(self.emotion.presets)
        self.head, self.face = HeadPanel(borrow=self.borrowing.head, blink=self.blink), FacePanel()
        self.panels: dict[str, ControlPanel] = {"emotion": self.emotion, "head": self.head, "face": self.face}
        for name, panel in self.panels.items():
            shell.add_dock(name, name.capitalize(), panel, Qt.DockWidgetArea.RightDockWidgetArea)
            panel.changed.connect(self._set)
            panel.finished.connect(self._release)
            panel.key_toggled.connect(self._toggle_key)
            panel.retracted.connect(self._retract)
            panel.reset.connect(self._reset)
            panel.readdressed.connect(self._show)
        self.head.still.clicked.connect(self._hold_head)
        events = self._document.events
        shell.follow(self._show, events.line, events.speaker, events.reacting, events.timebase, events.live)
        shell.follow(lambda: self.emotion.show_unmapped(self._document.puppet), events.puppet)
        events.playhead.connect(self._show_keyed, max_args=0)

    def _add_actions(self) -> None:
        document = self._document
        action = partial(self._shell.action, "Direct", enabled=lambda: document.line)
        self.key_emotions = action(
            "&Key the emotions", lambda: self._key_mix(self._shown_mix(), {}), "Shift+K",
            "keyed", "Key this mix at the playhead. From then on, moving a slider keys it.", "Key this mix",
            enabled=lambda: document.line or (document.in_scene and document.reacting),
        )  # fmt: skip
        self.blink = action(
            "Add or remove a &blink",
            self._toggle_blink,
            "B",
            tip="Add a blink at the playhead, or remove the one there",
            enabled=lambda: document.variant,
        )
        self._shell.menus["Direct"].addSeparator()

    def _set(self, address: Address, value: float, dragging: bool) -> None:
        """Key the value if the curve has keys, or if it is an emotion and any has keys. Else set it for the line."""
        document = self._document
        time = document.now if self._held is None else self._held
        self._held, document.curve = time if dragging else None, address
        (name, layer), direction = address, document.direction
        if name in EMOTIONS and emotion_keys(direction).keys:
            direction = with_emotions_keyed(direction, {name: value}, time, document.half_frame)
        elif (curve := direction.curve(name, layer)).keys:
            direction = direction.with_curve(name, with_key_near(curve, time, value, document.half_frame), layer)
        else:
            direction = direction.with_value(name, value, None, layer)
        self._direct(_label(address), direction, {address: value}, dragging)

    def _direct(self, label: str, direction: Direction, values: dict[Address, float], dragging: bool = False) -> None:
        """Change the current line's direction, and give the other selected lines these values, as one undo step."""
        document = self._document
        project, others = document.project, frozenset() if document.live else document.other_lines
        for (name, layer), value in values.items() if others else ():
            project = project.with_value(others, name, value, layer)
        document.direct(label, direction, dragging, project)
        if others and values:
            lines = [line for line in project.lines if line.id in others]
            keyed = [line.name for line in lines if any(line.direction.curve(*at).keys for at in values)]
            self._report = f"Changed {counted(len(lines) + 1 - len(keyed), 'line')}."
            if keyed:
                self._report += f" These have keys on it, and keep them: {', '.join(keyed)}."
            self._shell.hint(self._report)

    def _release(self) -> None:
        self._held = None
        self._document.finish_drag()
        self._show()
        if self._document.other_lines:
            self._shell.hint(self._report)

    def _apply_preset(self, mix: dict[str, float]) -> None:
        if emotion_keys(self._document.direction).keys:
            self._key_mix(mix, _mix_values(mix))
        else:
            self._direct("emotions", self._document.direction.with_emotions(mix), _mix_values(mix))

    def _shown_mix(self) -> dict[str, float]:
        return self._document.direction.over(self._document.defaults).emotions(self._document.now)

    def _key_mix(self, mix: dict[str, float], for_others: dict[Address, float]) -> None:
        """Key a mix at the playhead. Unused emotions get no keys, unless none is used: then all are keyed at 0."""
        document = self._document
        used = [name for name in EMOTIONS if name in mix or name in document.direction.curves.get("control", ())]
        whole = {name: mix.get(name, 0) for name in used or EMOTIONS}
        keyed = with_emotions_keyed(document.direction, whole, document.now, document.half_frame)
        self._direct("key emotions", keyed, for_others)

    def _toggle_key(self, address: Address) -> None:
        document, (name, layer) = self._document, address
        shown, document.curve = document.direction.over(document.defaults), address
        curve, value = shown.curve(name, layer), shown.value(name, document.now, layer)
        if here := key_near(curve, document.now, document.half_frame):
            label, curve = "remove key", replace(curve.without_keys(here.time), value=value)
        else:
            label, curve = "add key", curve.with_key(document.now, value)
        document.direct(
            label, document.direction.edited_over(document.defaults, lambda it: it.with_curve(name, curve, layer))
        )

    def _retract(self, address: Address) -> None:
        if (done := self._document.history.done) and done[-1].label == _label(address):
            self._document.undo()

    def _reset(self, address: Address) -> None:
        name, layer = address
        default = control(name, layer).default
        reset = self._document.direction.with_value(name, default, None, layer)
        self._direct(f"reset {_label(address)}", reset, {address: default})

    def _hold_head(self, still: bool) -> None:
        value = 0 if still else 1
        direction = self._document.direction.with_value("head_motion", value)
        self._direct("head motion", direction, {("head_motion", "control"): value})

    def _toggle_blink(self) -> None:
        from ....engine.layers.performance import Performance

        document, direction, now = self._document, self._document.direction, self._document.now
        if document.variant:
            near = Performance(document.variant.generated, direction).blinks(now - SAME_BLINK, now + SAME_BLINK)
            if len(near):
                document.direct("remove blink", direction.without_blink(float(near[0])))
            else:
                document.direct("add blink", direction.with_blink(now))

    def _show(self) -> None:
        direction = self._document.direction
        for panel in self.panels.values():
            panel.setEnabled(bool(self._document.line or self._document.live or self._document.in_scene))
        self._show_sliders(keyed_only=False)
        self.head.still.setChecked(direction.curve("head_motion") == Curve(value=0))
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
                    slider.show_value(value, "on_key" if key_near(curve, now, self._document.half_frame) else "keyed")
                else:
                    value = curve.value if curve else slider.control.default
                    if not keyed_only:
                        slider.show_value(value)
                if name in EMOTIONS and value:
                    mix[name] = value
        self.presets.show_mix(mix)


def _mix_values(mix: dict[str, float]) -> dict[Address, float]:
    return {(name, "control"): mix.get(name, 0) for name in EMOTIONS}


def _label(address: Address) -> str:
    name, layer = address
    return control(name).title.lower() if layer == "control" else f"{name} {layer}"
