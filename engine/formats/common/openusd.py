"""OpenUSD's modules, imported in a way that cannot deadlock a program with other threads.

Python holds the GIL while the dynamic loader loads an extension. USD's library releases the GIL part way through, and
then waits for it. That deadlocks if the thread that took the GIL now waits for the loader, as NumPy does in any large
operation. So the library is first loaded through ctypes, which releases the GIL beforehand. On Windows, Python does so
too.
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
