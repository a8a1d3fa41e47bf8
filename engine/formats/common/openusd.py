"""OpenUSD's modules, imported so that a program with other threads does not freeze.

Python holds its own lock while the system's loader loads an extension. USD's library lets go of that lock half way and
then waits for it, for ever if a thread that has taken it now waits for the loader, as NumPy does on any large sum. So
the library is first loaded through ctypes, which lets go of Python's lock beforehand. On Windows, Python does that too.
"""

import ctypes
import os
import sys
from pathlib import Path

import pxr

if sys.platform != "win32":
    for folder in pxr.__path__:
        ctypes.CDLL(None).dlopen(os.fsencode(Path(folder, "Tf", "_tf.so")), os.RTLD_NOW)

from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, UsdSkel, Vt

__all__ = ["Gf", "Sdf", "Tf", "Usd", "UsdGeom", "UsdShade", "UsdSkel", "Vt"]
