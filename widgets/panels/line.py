"""The panel for a line's audio, trim and transcript, and the project's frame rate and start frame."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from ...engine.project import Line, Project
from ...engine.project.handles import LONGEST_HANDLE
from ...engine.project.media import State
from ...engine.timing.timecode import Timebase, can_drop
from ..handle_modes import MODE_TITLES
from ..parts import (
    STRETCH,
    Choice,
    ElidedText,
    Text,
    action_button,
    boxed,
    check_box,
    column,
    plain_tip,
    row,
    scrolling,
)
from ..rates import RateChoice
from ..slider import Number

PROBLEMS = {"intact": "", "missing": "This file is missing.", "changed": "This file has changed since it was animated."}


def _seconds(name: str, tip: str, low: float = 0) -> Number:
    field = Number(low, LONGEST_HANDLE, 3, " s")
    field.setSingleStep(0.1)
    field.setAccessibleName(name)
    field.setToolTip(tip)
    field.setButtonSymbols(Number.ButtonSymbols.NoButtons)
    field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return field


def _form(*rows: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in rows:
        label = Text(title, "muted")
        label.setMinimumSize(56, field.sizeHint().height())
        layout.addRow(label, field)
    return layout


class TranscriptField(QPlainTextEdit):
    """Reports its text on Return, or when it is left. Shift+Return breaks a line."""

    typed = Signal(str, str)
    """The id of the line that it was typed for, and the text."""

    def __init__(self) -> None:
        super().__init__(placeholderText="Type what is said and press Return, and the mouth will follow the words")
        self.setAccessibleName("Transcript")
        self.setProperty("role", "field")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)
        self.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 14)
        self._id = self._text = ""

    def show_text(self, id: str, text: str) -> None:
        """Show a line's transcript, but keep unfinished typing for the same line."""
        another = id != self._id
        if another:
            self.submit()
        if another or (text != self._text and not self.document().isModified()):
            self.setPlainText(text)
        self._id, self._text = id, text

    def submit(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.typed.emit(self._id, self.toPlainText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shifted:
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.submit()


class LinePanel(QWidget):
    def __init__(self, *, relink: QAction, rerecord: QAction, trim: QAction) -> None:
        super().__init__()
        self.file, self.problem = ElidedText(), Text(role="problem", wrap=True)
        self.channel = Choice("Which of the file's channels to animate and play")
        self.buttons = {action: action_button(action) for action in (relink, rerecord, trim)}
        self._relink = self.buttons[relink]
        self.trim_start = _seconds("Trim start", "Where in the recording the line starts")
        self.trim_end = _seconds("Trim end", "Where in the recording the line ends")
        self.before = _seconds("Handle before", "Time before the line")
        self.after = _seconds("Handle after", "Time after the line")
        self.modes = [Choice(f"What the face does in the handle {side} the line") for side in ("before", "after")]
        for choice, titles in zip(self.modes, MODE_TITLES, strict=True):
            choice.set_options((title, mode) for mode, title in titles.items())
            choice.setAccessibleName(choice.toolTip())
        self.offset = _seconds("Audio offset", "How much later the sound comes than the face", -LONGEST_HANDLE)
        self.at_timecode = check_box("", "Number the line's frames from the timecode in the audio file")
        self.transcript, self.rate = TranscriptField(), RateChoice()
        self.start = QLineEdit()
        self.start.setToolTip("The first frame's number, or its timecode, such as 01:00:00:00")
        self.start.setAccessibleName("Start frame")
        self.drop_frame = check_box("Drop-frame timecode", "At 29.97 and 59.94 fps")
        self.channel.setAccessibleName("Channel")
        for picked in (self.channel, self.at_timecode, self.drop_frame, *self.modes):
            picked.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            picked.setMinimumWidth(90)

        self._own_layout = column(
            Text("Audio", "heading"), self.file, self.problem, self._relink, self.channel, self.buttons[rerecord], 10,
            Text("Cut", "heading"),
            _form(
                ("Trim", boxed(row(self.trim_start, self.trim_end, spacing=4))),
                ("Handles", boxed(row(self.before, self.after, spacing=4))),
                ("Before", self.modes[0]),
                ("After", self.modes[1]),
                ("Offset", boxed(row(self.offset))),
            ),
            self.buttons[trim], self.at_timecode, 10,
            Text("Transcript", "heading"), self.transcript, spacing=4,
        )  # fmt: skip
        self.own = boxed(self._own_layout)
        frames = _form(("Rate", self.rate), ("Start", self.start))
        parts = (self.own, 10, Text("Project", "heading"), frames, self.drop_frame, STRETCH)
        self.setLayout(column(scrolling(column(*parts, margin=10, spacing=4))))

    def offer_transcription(self, action: QAction) -> None:
        self.buttons[action] = action_button(action)
        self._own_layout.addWidget(self.buttons[action])

    def show_line(self, line: Line | None, state: State, channels: int, timebase: Timebase) -> None:
        self.own.setEnabled(line is not None)
        self.file.setText(line.audio.path.name if line else "No line")
        self.problem.setText(PROBLEMS[state])
        for flag in (self.problem, self._relink):
            flag.setVisible(state != "intact")
        self.channel.setVisible(channels > 1)
        stamp = line.audio.timecode if line else None
        self.at_timecode.setVisible(stamp is not None)
        self.transcript.show_text(*((line.id, line.transcript) if line else ("", "")))
        if not line:
            return
        self.file.setToolTip(plain_tip(str(line.audio.path)))
        if self.channel.count() != channels + 1:
            numbered = [(f"Channel {number} of {channels}", number) for number in range(1, channels + 1)]
            self.channel.set_options([("Channels with the voice", None), *numbered])
        self.channel.set_value(line.audio.channel)
        for field in (self.trim_start, self.trim_end):
            with QSignalBlocker(field):
                field.setMaximum(float(line.audio.duration))
        fields = (self.trim_start, self.trim_end, self.before, self.after, self.offset)
        for field, seconds in zip(fields, (*line.trim, line.before, line.after, line.offset), strict=True):
            field.show_value(float(seconds))
        for choice, mode in zip(self.modes, line.handle_modes, strict=True):
            choice.set_value(mode)
        if stamp is not None:
            stamped = Timebase(timebase.rate, 0, timebase.drop_frame).timecode(round(stamp * timebase.rate))
            self.at_timecode.setText(f"Use timecode {stamped}")
            self.at_timecode.setChecked(line.at_timecode)

    def show_project(self, project: Project) -> None:
        self.rate.show_rate(project.rate)
        self.start.setText(str(project.start_frame))
        self.drop_frame.setChecked(project.drop_frame)
        self.drop_frame.setVisible(can_drop(project.rate))
