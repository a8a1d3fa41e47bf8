"""Film the real window for the README, and take the manual's pictures of it, with the sample line and built-in heads.

xvfb-run -a -s "-screen 0 1600x1000x24" python packaging/build_window_pictures.py [FOLDER] [--only SET]

The playhead is stepped and each frame is waited for, so the film runs in real time however slow the machine is.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from lipwright.app.window import MainWindow, application
from lipwright.app.window.worker import Worker
from lipwright.assets import HEADS
from lipwright.engine import ExportOptions, export, load_puppet
from lipwright.engine.direction import Direction, Gesture
from lipwright.engine.project import Line, Media, Project, Target, Word
from lipwright.engine.scene import TWO_SHOT

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE, SMALL_SIZE = (1248, 784), (742, 466)
RATE = 25
QUALITY, BLOCK, UNNOTICED = 80, 8, 4
"""At this quality libwebp takes blocks of 8 pixels for equal if no value differs by more than 4."""
OTHER_LINES = {"020 Greeting": (0, 1), "030 Request": (1, 3.8), "040 Boast": (3.8, 6)}
CAST = {"Ann": "default", "Ben": "cropped"}
TURNS = (
    # The sample line, shared out: who speaks, their first and last words, and their emotions.
    ("Ann", "Hello", "Hello", {"joy": 0.6}),
    ("Ben", "Give", "words", {"joy": 0.3}),
    ("Ann", "or", "poem", {"amazement": 0.5, "joy": 0.2}),
    ("Ben", "and", "move", {"joy": 0.7}),
)
BETWEEN_TURNS = 0.45
STYLE = "broad"
PANEL_HEIGHT = 1000
"""In a window of this height no side panel has to scroll."""
DIALOGS = {
    "export": "Export…",
    "batch": "Batch…",
    "compare": "Compare…",
    "blend": "Blend styles…",
    "stream": "Stream…",
    "dub": "Dub footage…",
    "portrait": "Animate a portrait…",
}


class WindowDriver:
    def __init__(self) -> None:
        window = self.window = MainWindow()
        self.document = window.document
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(*SIZE)
        window.show()
        window.opener.start([])
        self.wait()
        others = (replace(self.line.with_trim(*trim), name=name, id=name) for name, trim in OTHER_LINES.items())
        lines = (replace(self.line, name="010 Welcome"), *others)
        self.document.edit("set the scene", replace(self.document.project, lines=lines))

    def wait(self) -> None:
        """Wait until all jobs are done and the viewport is drawn at full quality."""
        workers = self.window.findChildren(Worker)
        QApplication.processEvents()
        while self.window.view.viewport.renderer.busy or any(worker.busy for worker in workers):
            time.sleep(0.01)
            QApplication.processEvents()
        if self.window.notice.isVisible():
            sys.exit(self.window.notice.sentence.text())

    def picture(self, widget: QWidget | None = None) -> Image.Image:
        self.wait()
        return Image.fromqpixmap((widget or self.window).grab()).convert("RGB")

    @property
    def line(self) -> Line:
        assert self.document.line
        return self.document.line

    def word(self, text: str) -> Word:
        return next(word for word in self.line.words if word.text.startswith(text))

    def compare(self, *styles: str) -> None:
        self.window.take_generator.compare([self.line.variants[-1].id], styles)
        self.wait()

    def play(self, start: float, end: float) -> Iterator[float]:
        self.document.playing = True
        for frame in range(round(start * RATE), round(end * RATE)):
            self.document.playhead = frame / RATE
            yield frame / RATE
        self.document.playing = False


def stage_conversation(driver: WindowDriver) -> None:
    """Make a scene in which two built-in heads speak the sample line in turns, and show it as a two-shot."""
    driver.window.take_generator.revise("style", style=STYLE)
    driver.wait()
    project = Project(rate=Fraction(RATE))
    for name, head in CAST.items():
        project = project.with_new_speaker(name)
        project = project.with_speaker(replace(project.speakers[-1], character=Media.of(HEADS[head])))
    ids, start = {speaker.name: speaker.id for speaker in project.speakers}, BETWEEN_TURNS
    for number, (name, first, last, emotions) in enumerate(TURNS, 1):
        line = driver.line.with_trim(driver.word(first).start, driver.word(last).end).with_start(start)
        title, direction = f"{10 * number:03} {name}", Direction().with_emotions(emotions)
        project = project.with_line(replace(line, name=title, id=title, speaker=ids[name], direction=direction))
        start = float(line.span[1]) + BETWEEN_TURNS
    ann = project.speakers[0]
    ann = replace(ann, reactions=Direction().with_event(Gesture("nod", start - 1, start - 0.1)))
    project = project.with_speaker(ann.with_target(Target(start - 0.2, "camera")))
    driver.document.edit("stage", replace(project, length=Fraction(round(start + 1))))
    driver.document.view = TWO_SHOT
    driver.wait()


def in_visible_steps(pictures: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Yield the pictures with each block held until it has changed enough for WebP's encoder to update it.

    The encoder skips each block that barely differs from the last frame's, so slow motion would be lost.
    """
    shown = np.full((SIZE[1] // BLOCK, BLOCK, SIZE[0] // BLOCK, BLOCK, 3), -255, np.int16)
    for picture in pictures:
        blocks = np.asarray(picture, np.int16).reshape(shown.shape)
        shown = np.where(np.abs(blocks - shown).max(axis=(1, 3, 4), keepdims=True) > UNNOTICED, blocks, shown)
        yield Image.fromarray(shown.reshape(SIZE[1], SIZE[0], 3).astype(np.uint8))


def film(driver: WindowDriver, folder: Path) -> None:
    path = folder / "window.webp"
    before = driver.document.project
    stage_conversation(driver)
    first, *others = in_visible_steps(driver.picture() for _ in driver.play(0, float(driver.document.duration)))
    first.save(path, save_all=True, append_images=others, duration=1000 // RATE, quality=QUALITY, method=5, kmax=0)
    driver.document.edit("begin again", before)


def picture_scene(driver: WindowDriver, folder: Path) -> None:
    before = driver.document.project
    stage_conversation(driver)
    driver.document.playhead = 2.2
    driver.picture().save(folder / "scene.jpg", quality=85)
    save_small(driver.picture(driver.window.cast.dock), folder / "panel-cast.png")
    driver.document.edit("begin again", before)


def follow_the_tutorial(driver: WindowDriver, folder: Path) -> None:
    window, document, word = driver.window, driver.document, driver.word
    vowel = (word("Hello").start + word("Hello").end) / 2
    document.playhead = vowel
    driver.compare("crisp", "lively", "relaxed")
    driver.picture(window.view.viewport).save(folder / "tutorial-compare.jpg", quality=85)
    document.adopt(document.compared[1])
    document.compared = ()

    arc = Direction().with_event(Gesture("nod", word("both").start, word("both").start + 0.9))
    for text, mix in {"Hello": {"amazement": 0.8, "joy": 0}, "poem": {"amazement": 0, "joy": 0.7}}.items():
        for name, value in mix.items():
            arc = arc.with_key(name, word(text).start, value)
    document.direct("arc", arc)
    document.playhead = word("poem").start + 0.2
    driver.picture(window.timeline.dock).save(folder / "tutorial-arc.png", optimize=True)
    driver.picture().resize(SMALL_SIZE, Image.Resampling.LANCZOS).save(folder / "window.jpg", quality=90)

    window.timeline.menus.curves.setChecked(True)
    document.direct("fix", arc.with_key("jawOpen", vowel, 0.4, "add"))
    document.playhead = vowel
    driver.picture(window.timeline.dock).save(folder / "tutorial-curve.png", optimize=True)


def picture_notes(driver: WindowDriver, folder: Path) -> None:
    window, document, word = driver.window, driver.document, driver.word
    before, timeline = document.project, window.timeline.widget
    with tempfile.TemporaryDirectory() as scratch:
        video, options = (
            Path(scratch) / "reference.mp4",
            ExportOptions(fps=Fraction(10), end=Fraction(1), size=(360, 400)),
        )
        export(driver.line.animation(), video, load_puppet(HEADS["silver"]), options)
        window.view.reference.action.setChecked(True)
        window.view.reference.open(video)
        document.playhead = 0.4
        driver.picture(window.view.widget).save(folder / "viewport-reference.jpg", quality=85)
        window.view.reference.action.setChecked(False)
        driver.wait()

    assert timeline.canvas.shown and timeline.canvas.shown.performance
    start, end = timeline.canvas.shown.performance.viseme_at(word("both").start + 0.02).span
    notes = Direction().with_retiming((start, end), (start - 0.07, end - 0.07))
    notes = notes.with_emphasis(word("Hello").start, word("Hello").end).with_emphasis(
        word("poem").start, word("poem").end, -0.6
    )
    for second, turn, joy in ((1, -20, 0.1), (2.5, 25, 0.3), (4.5, 0, 0.8)):
        notes = notes.with_key("head_yaw", second, turn).with_key("joy", second, joy)
    document.direct("notes", notes)
    timeline.requests.curves_wanted.emit([("joy", "control"), ("head_yaw", "control"), ("jawOpen", "add")])
    timeline.curves.chosen = frozenset([("joy", "control", 2.5), ("head_yaw", "control", 2.5)])
    timeline.canvas.refresh()
    driver.wait()
    save_small(driver.picture(window.timeline.dock), folder / "timeline-notes.png")
    timeline.requests.curves_wanted.emit([("jawOpen", "add")])
    window.timeline.menus.curves.setChecked(False)
    document.edit("begin again", before)


def save_small(picture: Image.Image, path: Path) -> None:
    """Save a PNG with a palette, which is a third of the size."""
    picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(path, optimize=True)


def without_empty_bottom(picture: Image.Image, margin: int = 12) -> Image.Image:
    """Crop away the rows at the bottom that are all alike."""
    pixels = np.asarray(picture)[:-margin]
    last_used = np.flatnonzero((pixels != pixels[-1]).any(axis=(1, 2)))[-1]
    return picture.crop((0, 0, picture.width, int(last_used) + margin))


def open_dialog(window: MainWindow, title: str) -> QDialog:
    """Trigger the menu command with this title, and return the dialog that it opens."""
    next(action for action in window.findChildren(QAction) if action.text().replace("&", "") == title).trigger()
    return next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())


def picture_panels(driver: WindowDriver, folder: Path) -> None:
    window, document = driver.window, driver.document
    before = document.project
    window.take_generator.revise("style", style=STYLE)
    driver.wait()
    document.playhead = driver.word("poem").start
    direction = Direction().with_key("joy", document.now, 0.7).with_value("head_yaw", 12)

    document.direct("open the eyes", direction.with_value("blink_rate", 0))
    window.view.tools.choices["head"].trigger()
    driver.picture(window.view.viewport.parentWidget()).save(folder / "viewport.jpg", quality=85)
    window.view.tools.choices["orbit"].trigger()
    document.direct("direct", direction)
    status = driver.picture(window.statusBar())
    save_small(status.crop((status.width - 460, 0, *status.size)), folder / "status-bar.png")
    for name in ("lines", "takes"):
        save_small(driver.picture(window.docks[name]), folder / f"panel-{name}.png")

    window.mapping.edit.trigger()
    window.docks["timeline"].hide()
    save_small(driver.picture(window.mapping.dock), folder / "panel-mapping.png")
    window.mapping.edit.trigger()

    window.docks["timeline"].hide()
    window.resize(SIZE[0], PANEL_HEIGHT)
    for name in ("emotion", "head", "face", "line"):
        window.docks[name].raise_()
        save_small(without_empty_bottom(driver.picture(window.docks[name])), folder / f"panel-{name}.png")
    window.docks["emotion"].raise_()
    window.resize(*SIZE)

    # The bar is shown without live mode, so that no microphone is opened.
    window.live.bar.show_inputs(["Microphone"], "Microphone")
    window.live.bar.show_level(0.1)
    window.live.record.setEnabled(True)
    window.live.bar.show()
    save_small(driver.picture(window.live.bar), folder / "live-bar.png")
    window.live.bar.hide()
    window.docks["timeline"].show()
    document.edit("begin again", before)


def picture_dialogs(driver: WindowDriver, folder: Path) -> None:
    window = driver.window
    for name, title in DIALOGS.items():
        dialog = open_dialog(window, title)
        if dialog is window.export.dialog:
            window.export.dialog.offer(Path("anim"), driver.line.name)  # In place of a folder of this computer's.
        save_small(driver.picture(dialog), folder / f"dialog-{name}.png")
        dialog.reject()


SETS = {
    "film": film,
    "panels": picture_panels,
    "scene": picture_scene,
    "notes": picture_notes,
    "dialogs": picture_dialogs,
    "tutorial": follow_the_tutorial,
}


def main(folder: Path, sets: Iterable[str]) -> None:
    app = application()
    app.setFont(QFont(["Inter", app.font().family()], 10))
    driver = WindowDriver()
    for name in sets:
        SETS[name](driver, folder)
    driver.document.saved = driver.document.project
    driver.window.close()
    driver.window.finish(5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=IMAGES)
    parser.add_argument("--only", action="append", choices=SETS, help="make this set of pictures (repeatable)")
    arguments = parser.parse_args()
    # Neither the user's layout nor their unsaved work may show, or be touched.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_STATE_HOME=home)
        main(arguments.folder, arguments.only or SETS)
