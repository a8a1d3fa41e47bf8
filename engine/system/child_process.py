"""Running one of Lipwright's modules in a process of its own, for a library that may hang or abort."""

import subprocess
import sys
from types import ModuleType


def start(module: ModuleType, *arguments: str) -> subprocess.Popen[bytes]:
    """Run a module with pipes for standard input and output. Its standard error is discarded.

    In the standalone app `sys.executable` is the app itself, whose launcher accepts these options as Python does.
    """
    command = [sys.executable, "-P", "-m", module.__name__, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
