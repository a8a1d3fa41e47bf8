"""The parts of the standalone app that can be tried without building it. A build checks the rest itself."""

import configparser
import json
import os
import shlex
import sys
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import pytest
from standalone import contents, desktop, launcher, notices

from lipwright.engine.live import microphone_process
from lipwright.engine.system import child_process

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="is about Linux's desktop and loader")


@ON_LINUX
def test_the_launcher_stands_in_for_python_when_a_child_is_started(monkeypatch, tmp_path):
    (app := tmp_path / "lipwright").write_text(f'#!/bin/sh\nexec "{sys.executable}" -P "{launcher.__file__}" "$@"\n')
    app.chmod(0o755)
    (tmp_path / "sounddevice.py").write_text("query_devices = list")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), os.pathsep)
    monkeypatch.setattr(sys, "executable", str(app))
    answer, _ = child_process.start(microphone_process, '["Headset", null]').communicate(timeout=60)
    assert "No microphone" in json.loads(answer)["problem"]


@pytest.mark.parametrize("original", [None, "/opt/studio/lib"])
def test_programs_that_the_app_opens_load_their_own_libraries(monkeypatch, original):
    variables = {"LD_LIBRARY_PATH": "/app/_internal"} | ({"LD_LIBRARY_PATH_ORIG": original} if original else {})
    monkeypatch.setattr(os, "environ", variables)
    launcher.hide_bundled_libraries_from_other_programs()
    assert variables.get("LD_LIBRARY_PATH") == original


@ON_LINUX
def test_the_menu_entry_survives_any_folder_name_and_is_removed_whole(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    program = Path('/opt/Моя "100%" программа\\/lipwright')
    desktop.register(program)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "applications" / "lipwright.desktop", "utf-8")
    command = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    assert shlex.split(command) == [str(program), "%f"]
    assert 'pattern="*.lipwright"' in (tmp_path / "mime" / "packages" / "lipwright.xml").read_text("utf-8")
    desktop.unregister(program)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_link_is_left_out_with_its_file():
    unwanted = "PySide6/Qt/lib/libQt6EglFsKmsSupport.so.6"
    kept = [("torch/bin/torch_shm_manager", "", "BINARY"), ("PySide6/Qt/plugins/platforms/libqxcb.so", "", "BINARY")]
    dropped = [("torch/bin/test_api", "", "BINARY"), (unwanted, "", "BINARY"), ("libQt6Egl.so", unwanted, "SYMLINK")]
    assert contents.wanted_files([*kept, *dropped]) == kept


def test_a_notice_holds_the_licences_of_what_a_package_bundles():
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices.notice(distribution("soundfile"))  # That of libsndfile.


def test_a_package_with_no_licence_stops_the_build(tmp_path):
    (tmp_path / "METADATA").write_text("Name: stray\nVersion: 1\n")
    with pytest.raises(SystemExit, match="stray states no licence"):
        notices.notice(PathDistribution(tmp_path))
