"""Lipwright as a child process, which reads requests and writes replies as lines of JSON."""

import base64
import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

import bpy
import numpy as np

ABOUT = json.loads(Path(__file__).with_name("lipwright.json").read_text("utf-8"))
"""The protocol, command, styles, emotions and parts of the Lipwright that wrote this add-on."""


class UserError(Exception):
    """An error whose message is a sentence for the animator."""


def program() -> list[str]:
    """Give the Lipwright of the preferences, or else the one that wrote this add-on, or else the one on the PATH."""
    if chosen := bpy.context.preferences.addons[__package__].preferences.program:
        return [bpy.path.abspath(chosen)]
    return ABOUT["command"] if shutil.which(ABOUT["command"][0]) else ["lipwright"]


def launch(command: list[str], **streams: Any) -> subprocess.Popen[bytes]:
    try:
        no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        return subprocess.Popen(command, creationflags=no_console, **streams)
    except OSError:
        advice = "install it, or choose its program in this add-on's preferences"
        raise UserError(f"Lipwright was not found at '{command[0]}': {advice}.") from None


def floats(text: str) -> np.ndarray:
    """Decode an array in a reply."""
    return np.frombuffer(base64.b64decode(text), np.float32)


class Child:
    """A process that starts with the first request, and then keeps its model loaded."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any]) -> SimpleQueue[dict[str, Any]]:
        """Send a request without waiting. Return the queue of its replies, which end with a result or an error."""
        command = [*program(), "addon", "serve"]
        if not self.process or self.process.poll() is not None or self.process.args != command:
            self.stop()
            self.process = launch(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        replies: SimpleQueue[dict[str, Any]] = SimpleQueue()
        text = json.dumps(request | {"protocol": ABOUT["protocol"]})
        Thread(target=_exchange, args=(self.process, text, replies), daemon=True).start()
        return replies

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            Thread(target=self.process.wait, daemon=True).start()
            self.process = None


def _exchange(process: subprocess.Popen[bytes], request: str, replies: SimpleQueue[dict[str, Any]]) -> None:
    assert process.stdin and process.stdout
    with suppress(OSError, ValueError):
        process.stdin.write(f"{request}\n".encode())
        process.stdin.flush()
        for line in process.stdout:
            replies.put(reply := json.loads(line))
            if "result" in reply or "error" in reply:
                return
    process.terminate()
    replies.put({"error": "Lipwright stopped without an answer: check its program in this add-on's preferences."})
