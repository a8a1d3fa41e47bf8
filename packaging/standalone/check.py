"""`lipwright --check`: a short run through the parts that freezing can break. It needs no screen and no network."""

import importlib
import io
import os
import pkgutil
import shutil
import tempfile
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from zipfile import ZipFile

TIMEOUT = 300
"""Seconds for the window to generate and draw its line."""


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory(prefix="lipwright-проверка-", ignore_cleanup_errors=True) as folder:
        # Before Lipwright is imported, so that the user's settings and unsaved work are neither read nor touched.
        homes = [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
        homes += ["WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"]
        os.environ.update(
            dict.fromkeys(homes, folder), QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false"
        )
        for check in (modules, formats, characters, addon, batch, transcripts, microphones, libraries, window):
            try:
                check(Path(folder))
                print(f"ok      {check.__name__}", flush=True)
            except Exception:
                failures += 1
                print(f"FAILED  {check.__name__}\n{traceback.format_exc()}", flush=True)
    return 1 if failures else 0


def run(*words: str | Path) -> None:
    from lipwright.app import cli

    with io.StringIO() as said, redirect_stdout(said), redirect_stderr(said):
        assert cli.main([str(word) for word in words]) == 0, said.getvalue()


def modules(_: Path) -> None:
    """Import every module. Commands, formats and loaders are imported by name, where PyInstaller cannot see it."""
    for name in ("app", "widgets", "engine"):
        package = importlib.import_module(f"lipwright.{name}")
        found = list(pkgutil.walk_packages(package.__path__, f"{package.__name__}."))
        assert found, name
        for module in found:
            importlib.import_module(module.name)


def formats(folder: Path) -> None:
    from lipwright.assets import SAMPLE_LINE
    from lipwright.engine.formats.table import FORMATS

    run("animate", SAMPLE_LINE, "-o", folder / "line.take", "--model", "compact")
    for name, row in FORMATS.items():
        run(
            "animate",
            folder / "line.take",
            "-o",
            folder / name / f"line{row.extension}",
            "--format",
            name,
            "--range",
            "1:1.1",
        )


def characters(folder: Path) -> None:
    for name in ("fbx", "glb"):
        run("animate", folder / "line.take", "-o", folder / "worn.json", "--character", folder / name / f"line.{name}")


def addon(folder: Path) -> None:
    """Check that the add-on's source is there, which PyInstaller would take for modules and leave out."""
    run("addon", "blender", "-o", folder / "addon.zip")
    with ZipFile(folder / "addon.zip") as archive:
        assert "session.py" in archive.namelist()


def batch(folder: Path) -> None:
    from lipwright.assets import SAMPLE_LINE

    shutil.copy(SAMPLE_LINE, folder / "line.flac")
    (folder / "sheet.csv").write_text("audio,emotion\nline.flac,auto\n", "utf-8")
    run("batch", folder / "sheet.csv", "-o", folder / "batch", "--format", "json", "--model", "formant")


def transcripts(_: Path) -> None:
    from lipwright.engine.alignment.pronunciation import sounds

    assert len(sounds("through", english=True)) == 3


def microphones(_: Path) -> None:
    """Check that the microphone's process answers, though the machine need not have a microphone."""
    from lipwright.engine.errors import LipwrightError
    from lipwright.engine.live.microphone import inputs

    try:
        inputs()
    except LipwrightError as error:
        if "No microphone" not in str(error):
            raise


def libraries(_: Path) -> None:
    """Try the libraries whose real use would need a download, footage or minutes."""
    import mediapipe
    import numpy as np
    import torch
    from huggingface_hub import hf_hub_download

    assert callable(hf_hub_download)
    for name in ("DracoPy", "hf_xet", "meshopt", "truststore"):
        importlib.import_module(name)
    assert mediapipe.Image(mediapipe.ImageFormat.SRGB, np.zeros((2, 3, 3), np.uint8)).width == 3
    weight = torch.ones(1, requires_grad=True)
    weight.sum().backward()
    torch.optim.AdamW([weight]).step()
    assert weight.item() < 1


def window(_: Path) -> None:
    from lipwright.app.window import MainWindow, application
    from lipwright.app.window.performance.model_cache import ModelCache
    from lipwright.widgets.viewport.render_thread import RenderThread

    app, main = application(), MainWindow(ModelCache("compact"))
    assert not app.windowIcon().pixmap(16).isNull()
    drawings: list[str] = []
    for renderer in main.findChildren(RenderThread):
        renderer.drawn.connect(lambda pictures, problem: drawings.append(problem))
    main.show()
    main.opener.start([])
    deadline = time.monotonic() + TIMEOUT
    try:
        while not (drawings and main.document.line and main.document.line.variants):
            assert time.monotonic() < deadline, "The sample line was not generated and drawn."
            app.processEvents()
            time.sleep(0.01)
        assert not any(drawings), drawings
    finally:
        main.abandon()
        main.finish(10)
