"""Everything that can be done from a menu, a button or a key."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from ...widgets.parts import action_button
from ...widgets.theme import COLORS, icon


class Actions:
    def __init__(self, window: QMainWindow) -> None:
        def action(text: str, keys: str = "", picture: str = "", short: str = "", tip: str = "") -> QAction:
            made = QAction(icon(picture), text, window) if picture else QAction(text, window)
            made.setShortcuts([QKeySequence(key) for key in keys.split()])
            made.setIconText(short or made.iconText())
            made.setIconVisibleInMenu(False)
            key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            made.setToolTip((tip or made.toolTip().rstrip("…")) + (f" ({key})" if key else ""))
            return made

        self.open_audio = action("&Open audio…", "Ctrl+O", "sound", "Audio", "Open a recording, or a video's sound")
        self.open_character = action(
            "Open &character…", "Ctrl+Shift+O", "character", "Character", "Open a GLB, glTF, VRM, FBX or OBJ rig"
        )
        self.default_head = action("Use the &default head")
        self.load_mapping = action("&Load mapping…", short="Load…")
        self.save_mapping = action("&Save mapping…", "Ctrl+S", short="Save…")
        self.reset_mapping = action("&Reset mapping", short="Reset", tip="Go back to the automatic mapping")
        self.export = action("&Export…", "Ctrl+E", short="Export…", tip="Export this take")
        self.export.setIcon(icon("export", COLORS.ink))
        self.batch = action("&Batch…", "Ctrl+B", "batch", "Batch", "Animate a folder of recordings, or a sheet")
        self.quit = action("&Quit", "Ctrl+Q")

        self.undo = action("&Undo", "Ctrl+Z", "undo")
        self.redo = action("&Redo", "Ctrl+Shift+Z Ctrl+Y", "redo")
        self.edit_mapping = action("Edit &mapping", "Ctrl+M", "mapping", "Mapping", "See and correct what drives what")
        self.edit_mapping.setCheckable(True)
        self.leave_mapping = action("Done", tip="Back to the performance")

        self.resample = action("&Resample", "R", "resample", tip="Make another take, and keep this one")
        self.next_style = action("&Next style", "S")
        self.previous_style = action("&Previous style", "Shift+S")

        self.play = action("&Play or pause", "Space", "play")
        self.to_start = action("Go to the &start", "Home", "start")
        self.to_end = action("Go to the &end", "End", "end")
        self.next_frame = action("&Next frame", "Right")
        self.previous_frame = action("P&revious frame", "Left")
        self.next_second = action("A second &forward", "Shift+Right")
        self.previous_second = action("A second &back", "Shift+Left")

        self.reframe = action("&Frame the face", "F", "frame")
        self.fit = action("Show the &whole line", "A", "fit")
        self.zoom_in = action("Zoom the timeline &in", "+ =")
        self.zoom_out = action("Zoom the timeline &out", "-")

        for held in (self.play, self.resample):
            held.setAutoRepeat(False)
        self._add_menus(window)
        self._add_toolbar(window)

    def _add_menus(self, window: QMainWindow) -> None:
        menus = {
            "&File": [
                [self.open_audio, self.open_character, self.default_head],
                [self.export, self.batch],
                [self.quit],
            ],
            "&Edit": [[self.undo, self.redo]],
            "&Take": [[self.resample], [self.next_style, self.previous_style]],
            "&Mapping": [[self.edit_mapping], [self.load_mapping, self.save_mapping, self.reset_mapping]],
            "&Play": [
                [self.play],
                [self.next_frame, self.previous_frame, self.next_second, self.previous_second],
                [self.to_start, self.to_end],
            ],
            "&View": [[self.reframe], [self.zoom_in, self.zoom_out, self.fit]],
        }
        for title, groups in menus.items():
            menu = window.menuBar().addMenu(title)
            for group in groups:
                menu.addActions(group)
                menu.addSeparator()

    def _add_toolbar(self, window: QMainWindow) -> None:
        bar = self.toolbar = window.addToolBar("Tools")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addActions([self.open_audio, self.open_character, self.edit_mapping])
        bar.addSeparator()
        bar.addActions([self.undo, self.redo])
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(spacer)
        bar.addAction(self.batch)
        self.export_button = action_button(self.export, "primary")
        bar.addWidget(self.export_button)
