"""Reading a pickled dict of arrays without unpickling it.

Its instructions are followed only as far as to see what they would call, and the arrays are read out of that. Python's
own unpickler can be made to hang or to fill the memory even where it may call nothing.
"""

import codecs
import io
import pickletools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LipwrightError

LARGEST = 200_000_000
"""The most bytes in the file, and in its arrays."""
MOST_INSTRUCTIONS = 100_000
OPCODES = {opcode.code.encode("latin1"): opcode for opcode in pickletools.opcodes}
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}


@dataclass
class Call:
    """A call that the pickle asks for, which is recorded and never made."""

    name: str
    arguments: Any
    state: Any = None
    items: list = field(default_factory=list)
    """Alternating keys and values."""


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    if path.stat().st_size > LARGEST:
        raise LipwrightError(f"{path} is larger than {LARGEST // 10**6} MB, which is the most that is read.")
    arrays, size = {}, 0
    try:
        for name, call in _entries(_outline(path.read_bytes())):
            array = _array(call)
            if not isinstance(name, str) or (size := size + 4 * array.size) > LARGEST:
                raise ValueError
            with np.errstate(all="ignore"):
                arrays[name] = array.astype(np.float32)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise LipwrightError(f"{path} is damaged, or is not a pickled dict of plain NumPy arrays.") from None
    return arrays


def _entries(call: Any) -> list:
    match call:
        case Call("dict" | "OrderedDict", [], _, items):
            return list(zip(items[::2], items[1::2], strict=True))
        case Call("OrderedDict", [list(pairs)]):  # Python 2's.
            return pairs
    raise ValueError


def _array(call: Any) -> np.ndarray:
    match call:
        case Call("_reconstruct", _, [*_, shape, kind, fortran, data]):
            order: Any = "F" if fortran else "C"
        case Call("_frombuffer", [data, kind, shape, order]):
            pass
        case _:
            raise ValueError
    match data:
        case str(text) | Call("encode", [str(text), "latin1"]):  # Bytes, before protocol 3.
            data = text.encode("latin1")
    match kind:
        case Call("dtype", [str(code), *_], [_, "<" | ">" | "|" as ends, *_]) if re.fullmatch(r"[fiu][1248]", code):
            return np.frombuffer(data, ends + code).reshape(shape, order=order)
    raise ValueError


def _outline(content: bytes) -> Any:
    """Parse a pickle, with lists for its tuples and a `Call` for anything else that is not a plain value."""
    stack, marks, memo = list[Any](), list[int](), dict[int, Any]()

    def popped(count: int | None = None) -> list:
        """Pop `count` values, or else all since the last mark."""
        start = marks.pop() if count is None else len(stack) - count
        values, stack[start:] = stack[start:], []
        return values

    for name, value in _instructions(io.BytesIO(content)):
        match name:
            case "PROTO" | "FRAME":
                pass
            case "MARK":
                marks.append(len(stack))
            case "PUT" | "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if value is None else value] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(memo[value])
            case "TUPLE" | "LIST":
                stack.append(popped())
            case "EMPTY_TUPLE" | "EMPTY_LIST" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(popped(int(name[-1]) if name[-1].isdigit() else 0))
            case "EMPTY_DICT" | "DICT":
                stack.append(Call("dict", [], items=popped() if name == "DICT" else []))
            case "APPEND" | "APPENDS":
                values = popped(1 if name == "APPEND" else None)
                stack[-1].extend(values)
            case "SETITEM" | "SETITEMS":
                values = popped(2 if name == "SETITEM" else None)
                stack[-1].items.extend(values)
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append((value.split(" ") if value else popped(2))[1])
            case "REDUCE":
                stack.append(Call(*popped(2)))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case _ if name in CONSTANTS or re.search("INT|LONG|FLOAT|STRING|UNICODE|BYTE", name):
                stack.append(CONSTANTS.get(name, value))
            case _:
                raise ValueError
    return stack.pop()


def _instructions(file: io.BytesIO) -> Iterator[tuple[str, Any]]:
    """Yield opcodes as `pickletools.genops` does, but without assuming that Python 2's protocol 0 strings are ASCII."""
    for _ in range(MOST_INSTRUCTIONS):
        opcode = OPCODES[file.read(1)]
        if opcode.name == "STOP":
            return
        if opcode.name == "STRING":
            yield opcode.name, codecs.decode(file.readline().rstrip()[1:-1], "unicode_escape")
        else:
            yield opcode.name, opcode.arg and opcode.arg.reader(file)
    raise ValueError
