"""The panel of a scene's speakers, with the settings of the current one."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QWidget

from ..dialogs.point import PointField
from ..name_list import NameList
from ..parts import STRETCH, Choice, Text, action_button, check_box, column, icon_button, row, scrolling
from ..slider import Number


class CastPanel(QWidget):
    def __init__(self, *, add: QAction, remove: QAction, mapping: QAction) -> None:
        super().__init__()
        self.names = NameList("Speakers")
        self.buttons = {add: action_button(add), remove: icon_button(remove), mapping: icon_button(mapping)}
        self.character = Choice("The speaker's rig. You can also drop its file on the window.")
        self.styles = Choice("The style of the speaker's new lines, and of how they listen")
        self.sliders = Choice(
            "What the Emotion, Head and Face panels change while the scene is shown",
            [("Default direction", False), ("Reactions", True)],
        )
        self.place, self.camera = PointField(), PointField()
        self.facing = Number(-360, 360, 1, "°")
        self.facing.setToolTip("How far the body is turned to its left")
        self.listens = check_box("Listens", "Looks, nods and breaths that follow the conversation")
        self.problems = Text(role="problem", wrap=True)
        self.problems.setMinimumWidth(1)
        for choice in (self.character, self.styles, self.sliders):
            choice.setMinimumWidth(60)

        form = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
        form.addRow(Text("Character", "muted"), row(self.character, self.buttons[mapping], spacing=2))
        self.character.setAccessibleName("Character")
        for title, field in (
            ("Style", self.styles),
            ("Sliders set", self.sliders),
            ("Place", self.place),
            ("Facing", self.facing),
            ("Camera", self.camera),
        ):
            field.setAccessibleName(title)
            form.addRow(Text(title, "muted"), field)
        buttons = row(self.buttons[add], STRETCH, self.listens, self.buttons[remove])
        self.setLayout(column(scrolling(column(self.problems, self.names, buttons, form, margin=10, spacing=6))))
