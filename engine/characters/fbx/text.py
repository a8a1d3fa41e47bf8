"""ASCII FBX, read into the same tree of records as the binary form."""

import re

import numpy as np

from ...formats.fbx.nodes import Node

TOKEN = re.compile(
    rb"""
      ;[^\n]*
    | "(?P<text>[^"]*)"
    | \*\d+\s*\{\s*(?:a:)?(?P<array>[^}]*)\}?
    | (?P<open>\{)
    | (?P<close>\})
    | (?P<word>[^\s,:{}"]+)(?P<key>:)?
    """,
    re.VERBOSE,
)


def parse(data: bytes) -> Node:
    """Raises `ValueError` if it is damaged. Every array comes back as floats."""
    if not (version := re.search(rb"FBXVersion:\s*(\d+)", data[:4096])):
        raise ValueError("not an ASCII FBX file")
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
                values.append(np.fromstring(token["array"].strip(), sep=","))
            case "word":
                values.append(_number(token["word"]))
    node.values = tuple(values)
    if len(open_nodes) > 1:
        raise ValueError("a record is not closed")
    return root


def _number(word: bytes) -> int | float | str:
    """Or the word itself, as flags such as T and Y are."""
    try:
        return int(word) if word.lstrip(b"-").isdigit() else float(word)
    except ValueError:
        return word.decode(errors="replace")
