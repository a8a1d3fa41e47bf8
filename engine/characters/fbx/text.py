"""ASCII FBX, read into the same tree of records as the binary form."""

import re

import numpy as np

from ...formats.fbx.nodes import DEEPEST_NESTING, Node

TOKEN = re.compile(
    rb"""
      ;[^\n]*
    | "(?P<text>[^"]*)"
    | \*\d+\s*\{\s*(?:a:)?(?P<array>[^}]*)\}
    | (?P<open>\{)
    | (?P<close>\})
    | (?P<word>[^\s,:{}"]+)(?P<key>:)?
    """,
    re.VERBOSE,
)


def parse(data: bytes) -> Node:
    """Raises `ValueError` if it is damaged. Every array comes back as floats."""
    root = Node("")
    open_nodes, node = [root], root
    for token in TOKEN.finditer(data):
        match token.lastgroup:
            case "key":
                node = Node(token["word"].decode(errors="replace"))
                open_nodes[-1].children.append(node)
            case "open":
                open_nodes.append(node)
            case "close":
                open_nodes.pop()
            case "text":
                node.values += (token["text"].decode(errors="replace").replace("&quot;", '"'),)
            case "array":
                node.values += (np.fromstring(token["array"].strip(), sep=","),)
            case "word":
                node.values += (_number(token["word"]),)
        if not 0 < len(open_nodes) <= DEEPEST_NESTING or len(node.values) > 100_000:
            raise ValueError("it is not FBX")
        if node.name == "FBXVersion" and node.values:
            root.values = node.values
            if root.values[0] < 7000:
                return root
    if not root.values:
        raise ValueError("it is not FBX")
    if len(open_nodes) > 1:
        raise ValueError("it is cut short")
    return root


def _number(word: bytes) -> int | float | str:
    """Or the word itself, as flags such as T and Y are."""
    try:
        return int(word) if word.lstrip(b"-").isdigit() else float(word)
    except ValueError:
        return word.decode(errors="replace")
