"""Reading a pickled dict of arrays without running any of it. NumPy itself is never handed a pickle's contents."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LipwrightError

LARGEST = 10**9


class _Type:
    """Stands in for `numpy.dtype`, and admits plain numbers only."""

    order: Any = "="

    def __init__(self, code: str, *flags: object) -> None:
        if not re.fullmatch(r"[fiu][1248]", code):
            raise pickle.UnpicklingError(f"an array of type {code}")
        self.code = code

    def __setstate__(self, state: tuple) -> None:
        self.order = state[1]


class _Array:
    """Stands in for `numpy.ndarray`."""

    def __init__(self, *ignored: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple) -> None:
        *_, shape, kind, fortran, data = state
        # Python 2 kept bytes in strings.
        content = data.encode("latin1") if isinstance(data, str) else data
        numbers = np.frombuffer(content, np.dtype(kind.code).newbyteorder(kind.order))
        self.values = numbers.reshape(shape, order="F" if fortran else "C")


def _from_buffer(data: bytes, kind: _Type, shape: tuple[int, ...], order: str) -> _Array:
    """A stand-in too: the pickle could go on to call the methods of a real array."""
    array = _Array()
    array.__setstate__((shape, kind, order == "F", data))
    return array


STAND_INS = {
    ("numpy", "ndarray"): _Array,
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _from_buffer,
    ("numpy", "dtype"): _Type,
    ("_codecs", "encode"): lambda text, encoding: text.encode("latin1"),
    ("collections", "OrderedDict"): dict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if stand_in := STAND_INS.get((module.partition(".")[0], name)):
            return stand_in
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    if path.stat().st_size > LARGEST:
        raise LipwrightError(f"{path} is larger than {LARGEST // 10**6} MB, which is the most that is read.")
    with path.open("rb") as file:
        try:
            content = _Unpickler(file, encoding="latin1").load()
            return {str(name): array.values.astype(np.float32) for name, array in content.items()}
        except Exception as error:  # The unpickler promises no particular kind.
            reason = error if isinstance(error, pickle.UnpicklingError) else "it holds something else, or is damaged"
            raise LipwrightError(f"{path} must be a pickled dict of plain NumPy arrays: {reason}.") from None
