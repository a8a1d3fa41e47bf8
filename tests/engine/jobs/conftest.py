import numpy as np
import pytest
import soundfile

from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.sheet import sheet_lines


@pytest.fixture
def record(tmp_path):
    """Writes a short sound file at a path within the test's folder."""

    def write(name, seconds=0.2):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.sin(np.arange(round(seconds * 8000)) / 5) / 4, 8000, format="WAV")
        return path

    return write


@pytest.fixture
def read(tmp_path):
    """Saves some text as a sheet, and gives its lines."""

    def lines(text, output="out", encoding="utf-8", **options):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return sheet_lines(tmp_path / "sheet.csv", tmp_path / output, Options().updated(options))

    return lines
