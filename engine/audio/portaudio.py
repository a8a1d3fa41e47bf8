"""Loading PortAudio, which plays and records sound."""

import sys
from typing import Any

from ..errors import LipwrightError, install_advice


def load_sounddevice() -> Any:
    """Import sounddevice, which also starts PortAudio."""
    try:
        import sounddevice
    except OSError as error:
        remedy = install_advice("libportaudio2") if sys.platform == "linux" else "install Lipwright again"
        raise LipwrightError(f"Sound needs PortAudio, which is missing: {remedy}.") from error
    except Exception as error:  # A PortAudioError, which cannot be named when the import itself raised it.
        raise LipwrightError(f"The sound system did not start ({error}).") from error
    return sounddevice
