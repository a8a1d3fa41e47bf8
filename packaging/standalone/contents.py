"""What to add to PyInstaller's analysis, and what to leave out of it."""

import re
from collections.abc import Iterable
from pathlib import PurePath

Entry = tuple[str, str, str]
"""PyInstaller's entry for a file: its place in the app, its source, and its kind."""

USD_PACKAGES = (
    "Ar", "Gf", "Kind", "Pcp", "Plug", "Sdf", "Sdr", "Tf", "Trace", "Ts", "Usd", "UsdGeom", "UsdShade", "UsdSkel", "Vt",
    "Work",
)  # fmt: skip
"""The USD packages that the exporter imports, and those that their C++ imports."""

WHOLE_PACKAGES = (
    "lipwright.app", "lipwright.engine", "lipwright.widgets", "chardet", "glcontext", "huggingface_hub",
    *(f"pxr.{name}" for name in USD_PACKAGES),
)  # fmt: skip
"""Their modules are imported by name, which PyInstaller cannot see."""
EXTRAS = ("alembic3d", "cv2", "imath", "matplotlib.figure", "mediapipe", "mediapipe.tasks.c")

UNWANTED_MODULES = (
    "alktx2",  # It states no licence, so it may not be passed on.
    "readline",  # GPL, and nothing here prompts.
    # The rest only take room.
    "PyInstaller", "pip", "pkg_resources", "setuptools", "tkinter",
    "OpenGL.GLE", "OpenGL.GLU", "OpenGL.GLUT",
    "PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools",
    "huggingface_hub.cli", "huggingface_hub.inference",
    "onnx", "onnxruntime.quantization", "onnxruntime.tools", "onnxruntime.transformers", "onnxscript",
    "pyqtgraph.examples", "pyqtgraph.opengl",
    "torch.distributed.checkpoint", "torch.onnx", "torch.utils.benchmark", "torch.utils.tensorboard",
    *(f"torch.testing._internal.{name}" for name in ("common_utils", "distributed", "opinfo")),
)  # fmt: skip

UNWANTED_FILES = re.compile(
    r"""
    torch/(include|test|share)/ | torch/bin/(?!torch_shm_manager) | torch/lib/\w*(_test|_ops|_compiler)\.
    | PySide6/(Qt/)?translations/
    | PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|wayland-graphics-integration-server)/
    | PySide6/Qt/plugins/platforms/libq(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | PySide6/opengl32sw\.dll
    | PySide6/Qt/lib/libQt6EglF
    | matplotlib/mpl-data/(images|sample_data)/
    | cv2/data/.*\.xml
    """,
    re.VERBOSE,
)

CARRIED_FROM_LINUX = (
    "libbz2*", "libcrypto*", "libffi*", "liblzma*", "libsqlite3*", "libssl*",  # Python's.
    "libdb-*", "libjack*", "libportaudio*",
    "libxcb-cursor*", "libxcb-icccm*", "libxcb-image*", "libxcb-keysyms*", "libxcb-render-util*", "libxcb-util*",
)  # fmt: skip
"""The system's libraries that a desktop may lack. The rest must be the user's own, to match their drivers."""

BROKEN_BY_STRIP = re.compile("blas|gfortran|quadmath|^libcu|^libn[cv]")
"""Fortran's no longer load when stripped of their symbols, and NVIDIA's may not be changed."""


def is_wanted_module(name: str) -> bool:
    return not f"{name}.".startswith(tuple(f"{unwanted}." for unwanted in UNWANTED_MODULES))


def wanted_files(entries: Iterable[Entry]) -> list[Entry]:
    """Drop the unwanted files, and the links that point to them."""

    def is_wanted(place: str, source: str, kind: str) -> bool:
        return not UNWANTED_FILES.match(PurePath(source if kind == "SYMLINK" else place).as_posix())

    return [entry for entry in entries if is_wanted(*entry)]
