"""Take the README's picture of the real window, directing a scene made of the sample line.

xvfb-run -a -s "-screen 0 2200x1500x24" python packaging/screenshot.py [OUT.png]
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from lipwright.app.window import MainWindow, application
from lipwright.app.window.worker import Worker
from lipwright.assets import SAMPLE_LINE
from lipwright.engine.direction import Gesture
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.project import Line

DEFAULT = Path(__file__).parents[1] / "docs" / "images" / "window.png"


def wait(window: MainWindow) -> None:
    QApplication.processEvents()
    while window.stage.viewport.renderer.busy or any(worker.busy for worker in window.findChildren(Worker)):
        QApplication.processEvents()
        time.sleep(0.01)
    if window.notice.isVisible():
        sys.exit(window.notice.sentence.text())


def directed(line: Line) -> Line:
    direction, length = line.direction, float(line.duration)
    for name, keys in {"amazement": [(0.06, 0.6), (0.3, 0.15)], "joy": [(0.06, 0.15), (0.4, 0.65), (0.9, 0.4)]}.items():
        for share, value in keys:
            direction = direction.with_key(name, share * length, value)
    direction = direction.with_value("confidence", 0.3).with_value("head_yaw", -8).with_value("eye_contact", 1)
    for kind, start, end in (("tilt", 0.18, 0.45), ("nod", 0.68, 0.84)):
        direction = direction.with_event(Gesture(kind, start * length, end * length))
    return replace(line, direction=direction, transcript=soundfile.SoundFile(SAMPLE_LINE).title)


def open_vowel(line: Line) -> float:
    """The time of one in the middle of the line, with the eyes open too."""
    take = line.animation().baked()
    middle = np.abs(take.times / float(take.duration) - 0.4) < 0.15
    return float(take.times[(lip_gap(take[SHAPES]) * (take["eyeBlinkLeft"] < 0.3) * middle).argmax()])


def main(path: Path) -> None:
    os.environ.setdefault("QT_SCALE_FACTOR", "1.5")
    app = application()
    app.setFont(QFont(["Inter", app.font().family()], 10))
    window = MainWindow()
    window.resize(1440, 900)
    window.show()
    document = window.document
    window.opener.start([])
    wait(window)
    for step in (window.take_maker.resample, window.takes.star.trigger, lambda: window.take_maker.step_style(1)):
        step()
        wait(window)

    assert document.line
    line = replace(directed(document.line), name="010 Welcome")
    others = (
        replace(line.with_trim(*trim), name=name, id=name)
        for name, trim in (("020 Aside", (1, 3.8)), ("030 Exit", (4,)))
    )
    document.edit("direct", replace(document.project, lines=(line, *others)))
    document.playhead = moment = open_vowel(line)
    document.selection = (moment - 0.35, moment + 0.55)
    wait(window)
    path.parent.mkdir(parents=True, exist_ok=True)
    window.grab().save(str(path))
    document.saved = document.project
    window.close()
    window.finish(5)


if __name__ == "__main__":
    # Neither the user's layout nor their unsaved work may show, or be touched.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        main(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT)
