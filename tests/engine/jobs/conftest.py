import numpy as np
import pytest
import soundfile


@pytest.fixture
def record(tmp_path):
    """Writes a short sound file at a path within the test's folder."""

    def write(name, seconds=0.2):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.sin(np.arange(round(seconds * 8000)) / 5) / 4, 8000, format="WAV")
        return path

    return write
