"""An OpenGL 3.3 context that belongs to no window."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import glcontext

from ..errors import LipwrightError, install_advice

EGL_DEVICES = 8
"""How many devices are tried. The first may be a card that is switched off or has no driver; the last is the CPU."""
CALLING = threading.Lock()
"""Held during each call into OpenGL. See `calls`."""


@contextmanager
def current_context() -> Iterator[None]:
    """Create a context that is current on this thread during the block. Its objects are freed with it."""
    with CALLING:
        context = _create()
        context.__enter__()
    try:
        yield
    finally:
        with CALLING:
            context.__exit__(None, None, None)
            context.release()


def _create() -> Any:
    if sys.platform == "linux":
        create = glcontext.get_backend_by_name("egl")
        remedy = install_advice("libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri")
        choices = [{"libgl": "libGL.so.1", "libegl": "libEGL.so.1", "device_index": n} for n in range(EGL_DEVICES)]
    else:
        create, remedy, choices = glcontext.default_backend(), "update the graphics driver", [{}]
    errors = []
    for choice in choices:
        try:
            return create(mode="standalone", glversion=330, **choice)
        except Exception as error:  # glcontext raises nothing more specific.
            errors.append(error)
    raise LipwrightError(f"Drawing needs OpenGL 3.3, which did not start ({errors[0]}): {remedy}.") from errors[0]
