"""What is said when a part of the installation is missing."""

import re
import sys

import pytest

from lipwright.engine.errors import LipwrightError, explain, import_extra

LOADER = "{}: cannot open shared object file: No such file or directory"


@pytest.mark.parametrize("kind", [ImportError, OSError])
@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libGLESv2.so.2", "libgles2"),
    ],
)
def test_a_missing_system_library_names_its_package(kind, library, package):
    assert f"'sudo apt install {package}'" in explain(kind(LOADER.format(library)))


def test_an_extra_that_lacks_a_system_library_is_not_said_to_be_missing(monkeypatch, tmp_path):
    (tmp_path / "seeing.py").write_text(f"raise ImportError({LOADER.format('libGL.so.1')!r})")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(LipwrightError, match="apt install libgl1"):
        import_extra("seeing", "capture")


@pytest.mark.parametrize(
    ("frozen", "advice"), [(False, '-m pip install "lipwright[capture]"'), (True, "capture extra")]
)
def test_a_missing_extra_is_named(monkeypatch, frozen, advice):
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    with pytest.raises(LipwrightError, match=re.escape(advice)):
        import_extra("absent", "capture")
