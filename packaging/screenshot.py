"""Take the README's picture of the real window.

xvfb-run -a -s "-screen 0 2200x1500x24" python packaging/screenshot.py [OUT.png]
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QFont

from lipwright.app.window import MainWindow, application
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import lip_gap

DEFAULT = Path(__file__).parents[1] / "docs" / "images" / "window.png"


def main(path: Path) -> None:
    os.environ.setdefault("QT_SCALE_FACTOR", "1.5")
    app = application()
    app.setFont(QFont(["Inter", app.font().family()], 10))
    window = MainWindow()
    document = window.document

    def wait(condition: Callable[[], object]) -> None:
        while not condition() or window.view.viewport.renderer.busy:
            if window.view.notice.isVisible():
                sys.exit(window.view.notice.sentence.text())
            app.processEvents()
            time.sleep(0.01)

    window.show()
    window.opener.open([], or_sample=True)
    wait(lambda: document.take and document.puppet)
    for action in (window.commands.resample, window.commands.next_style):
        action.trigger()
        wait(lambda: document.take)

    # An open vowel, with the eyes open too.
    take = document.take
    assert take
    moment = (lip_gap(take[SHAPES]) * (take["eyeBlinkLeft"] < 0.15)).argmax()
    window.transport.scrub(take.times[moment])
    wait(lambda: True)
    path.parent.mkdir(parents=True, exist_ok=True)
    window.grab().save(str(path))
    window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT)
