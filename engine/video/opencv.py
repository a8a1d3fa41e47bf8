"""OpenCV, which MediaPipe brings, or else a sentence on how to get it."""

from typing import Any

from ..errors import import_extra

cv2: Any = import_extra("cv2", "capture")
