"""Importing OpenCV, which comes with MediaPipe, with an error that says how to install it."""

import os
from typing import Any

from ..errors import import_extra

_before = dict(os.environ)
cv2: Any = import_extra("cv2", "capture")
# On Linux it points Qt at plug-ins of its own, which would break a window opened later, or a player that we start.
for _name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
    os.environ.pop(_name, None)
os.environ.update(_before)
