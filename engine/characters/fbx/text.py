"""ASCII FBX, read into the same tree of records as the binary form."""

import re

import numpy as np

from .nodes import Node

TOKEN = re.compile(
    rb"""
      ;[^\r\n]*
    | "(?P<text>[^"]*)"
    | \*(?P<count>\d+)\s*\{\s*(?:a:)?(?P<array>[^}]*)\}?
    | (?P<open>\{)
    | (?P<close>\})
    | (?P<word>[^\s,:{}"]+)(?P<key>:)?
    """,
    re.VERBOSE,
)
WINDOWS_NAN = re.compile(rb"1\.#\w+")
"""NaNs such as -1.#IND, which Maya and 3ds Max write for the normal of a face with no area."""


def parse(data: bytes) -> Node:
    """Parse an ASCII file, reading every array as floats. If it is damaged, raise `ValueError` with the reason."""
    if not (version := re.search(rb"FBXVersion:\s*(\d+)", data[:65536])):
        raise ValueError("it is not FBX")
    root = Node("", (int(version[1]),))
    open_nodes, node = [root], Node("")
    values: list[object] = []
    for token in TOKEN.finditer(data):
        match token.lastgroup:
            case "key":
                node.values, values = tuple(values), []
                node = Node(token["word"].decode(errors="replace"))
                open_nodes[-1].children.append(node)
            case "open":
                open_nodes.append(node)
            case "close" if len(open_nodes) > 1:
                open_nodes.pop()
            case "text":
                values.append(token["text"].decode(errors="replace").replace("&quot;", '"'))
            case "array":
                values.append(_array(node.name, token["array"], int(token["count"])))
            case "word":
                values.append(_number(token["word"]))
    node.values = tuple(values)
    if len(open_nodes) > 1:
        raise ValueError("it is cut short")
    return root


def _array(name: str, text: bytes, count: int) -> np.ndarray:
    try:
        numbers = np.fromstring((WINDOWS_NAN.sub(b"nan", text) if b"#" in text else text).strip(), sep=",")
    except ValueError:
        raise ValueError(f"its {name} hold something that is not a number") from None
    if len(numbers) != count:
        raise ValueError(f"its {name} hold {len(numbers):,} numbers, and should hold {count:,}")
    return numbers


def _number(word: bytes) -> int | float | str:
    """Parse a number, or return the word as text if it is a flag such as T or Y."""
    try:
        return int(word) if word.lstrip(b"-").isdigit() else float(word)
    except ValueError:
        return word.decode(errors="replace")
