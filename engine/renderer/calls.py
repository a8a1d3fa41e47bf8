"""OpenGL's constants and functions, with one call at a time among all threads.

Mesa's llvmpipe (22.3) reads the other contexts' state in a draw call, and crashes if one of them is changing it.
"""

from typing import Any

import OpenGL.GL

from .context import CALLING


class _Serialised:
    def __getattr__(self, name: str) -> Any:
        member = getattr(OpenGL.GL, name)

        def call(*arguments: object) -> Any:
            with CALLING:
                return member(*arguments)

        setattr(self, name, found := call if callable(member) else member)
        return found


GL = _Serialised()


def finish() -> None:
    """Wait until all is drawn. Unlike `glFinish` or a read, this lets other threads draw meanwhile."""
    fence = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
    GL.glFlush()
    OpenGL.GL.glClientWaitSync(fence, 0, GL.GL_TIMEOUT_IGNORED)
    GL.glDeleteSync(fence)
