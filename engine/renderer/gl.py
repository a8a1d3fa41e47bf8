"""The few kinds of OpenGL object that the renderer is made of. They last as long as their context."""

import ctypes
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
from PIL import Image

from ...assets import ASSETS
from .calls import GL, finish

SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
NORMAL_MAP = 1
"""The texture unit of the sampler `normal_map`. Other samplers use unit 0."""

Mipmap = tuple[tuple[int, int], bytes]


def is_software() -> bool:
    """Tell whether the current context draws on the CPU."""
    name = GL.glGetString(GL.GL_RENDERER).decode(errors="replace").lower()
    return any(software in name for software in SOFTWARE_RENDERERS)


def switch(capability: int, on: bool) -> None:
    (GL.glEnable if on else GL.glDisable)(capability)


class Program:
    """A vertex and a fragment shader in assets/shaders, compiled with some names defined."""

    def __init__(self, vertex: str, fragment: str, *defines: str) -> None:
        self.id = GL.glCreateProgram()
        self._held: dict[str, object] = {}
        self._location = cache(partial(GL.glGetUniformLocation, self.id))
        header = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines)
        for stage, file in ((GL.GL_VERTEX_SHADER, f"{vertex}.vert"), (GL.GL_FRAGMENT_SHADER, f"{fragment}.frag")):
            shader = GL.glCreateShader(stage)
            GL.glShaderSource(shader, header + _source(file))
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise RuntimeError(f"{file}: {GL.glGetShaderInfoLog(shader)}")
            GL.glAttachShader(self.id, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(self.id)
        if not GL.glGetProgramiv(self.id, GL.GL_LINK_STATUS):
            raise RuntimeError(f"{fragment}: {GL.glGetProgramInfoLog(self.id)}")
        GL.glUseProgram(self.id)
        GL.glUniform1i(self._location("normal_map"), NORMAL_MAP)

    def use(self, **uniforms: np.ndarray | tuple[float, ...] | float) -> None:
        """Make this the current program, and set floats, vectors and square matrices."""
        GL.glUseProgram(self.id)
        for name, value in uniforms.items():
            key = value.tobytes() if isinstance(value, np.ndarray) else value
            if self._held.get(name) == key:
                continue
            self._held[name], array = key, np.ascontiguousarray(value, np.float32)
            if array.ndim == 2:
                getattr(GL, f"glUniformMatrix{len(array)}fv")(self._location(name), 1, True, array)
            else:
                getattr(GL, f"glUniform{array.size}f")(self._location(name), *array.tolist())


class Geometry:
    """Triangles, and a buffer of floats for each of a shader's input locations."""

    def __init__(self, triangles: np.ndarray) -> None:
        self._array = GL.glGenVertexArrays(1)
        self._indices, self._edges = GL.glGenBuffers(2)
        self._buffers: dict[int, int] = {}
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._indices)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, np.ascontiguousarray(triangles, np.uint32), GL.GL_STATIC_DRAW)

    def upload(self, location: int, values: np.ndarray) -> None:
        if location not in self._buffers:
            self._buffers[location] = GL.glGenBuffers(1)
            GL.glBindVertexArray(self._array)
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[location])
            GL.glVertexAttribPointer(location, values.shape[1], GL.GL_FLOAT, False, 0, ctypes.c_void_p())
            GL.glEnableVertexAttribArray(location)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[location])
        GL.glBufferData(GL.GL_ARRAY_BUFFER, np.ascontiguousarray(values, np.float32), GL.GL_DYNAMIC_DRAW)

    def draw(self, triangles: range) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawElements(
            GL.GL_TRIANGLES, 3 * len(triangles), GL.GL_UNSIGNED_INT, ctypes.c_void_p(12 * triangles.start)
        )

    def draw_lines(self, edges: np.ndarray) -> None:
        """Draw lines between (N, 2) pairs of this geometry's vertices."""
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._edges)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, np.ascontiguousarray(edges, np.uint32), GL.GL_STREAM_DRAW)
        GL.glDrawElements(GL.GL_LINES, edges.size, GL.GL_UNSIGNED_INT, None)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._indices)


class Texture:
    def __init__(self, width: int, height: int, rgba: bytes | None = None) -> None:
        self.id = GL.glGenTextures(1)
        self.bind()
        _fill_texture(0, (width, height), rgba)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)

    @classmethod
    def of(cls, levels: list[Mipmap]) -> "Texture":
        """Upload an RGBA image's mipmaps."""
        texture = cls(*levels[0][0], levels[0][1])
        for level, mipmap in enumerate(levels[1:], 1):
            _fill_texture(level, *mipmap)
        between_levels = GL.GL_LINEAR_MIPMAP_NEAREST if is_software() else GL.GL_LINEAR_MIPMAP_LINEAR
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, between_levels)
        GL.glTexParameterf(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_LOD_BIAS, -0.5)
        return texture

    def bind(self, unit: int = 0) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.id)


class Framebuffer:
    """A framebuffer with depth. Its colour ends up in `texture`, however many samples it takes of each pixel."""

    def __init__(self, width: int, height: int, samples: int = 0) -> None:
        self.size, self._samples = (width, height), samples
        self.texture = Texture(width, height)
        self._renderbuffers: list[int] = []
        self._resolved = GL.glGenFramebuffers(1)
        self._drawn = GL.glGenFramebuffers(1) if samples else self._resolved
        with _bound(self._resolved):
            GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self.texture.id, 0)
        with _bound(self._drawn):
            self._attach(GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT32F, samples)
            if samples:
                self._attach(GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8, samples)

    def resized(self, size: tuple[int, int]) -> "Framebuffer":
        """Return this framebuffer if it has that size. Otherwise release it and return a new one."""
        if size == self.size:
            return self
        self.release()
        return Framebuffer(*size, self._samples)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Clear the depth buffer, and draw to this framebuffer during the block."""
        with _bound(self._drawn):
            GL.glViewport(0, 0, *self.size)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            yield
            if self._drawn != self._resolved:
                GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._resolved)
                GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)

    def copy_out(self) -> None:
        """Copy the colour buffer to the framebuffer that is being drawn to."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._resolved)
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)

    def colors(self) -> np.ndarray:
        """Read the colours as (H, W, 4) RGBA bytes, bottom row first."""
        return self._read(np.empty((*self.size[::-1], 4), np.uint8), GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)

    def depths(self) -> np.ndarray:
        """Read the (H, W) depths in 0..1, bottom row first. The framebuffer must not be multisampled."""
        return self._read(np.empty(self.size[::-1], np.float32), GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT)

    def release(self) -> None:
        """Free the framebuffer before its context ends, since it is large."""
        GL.glDeleteTextures([self.texture.id])
        GL.glDeleteRenderbuffers(len(self._renderbuffers), self._renderbuffers)
        GL.glDeleteFramebuffers(2, [self._drawn, self._resolved])

    def _read(self, pixels: np.ndarray, channels: int, kind: int) -> np.ndarray:
        finish()
        with _bound(self._resolved):
            GL.glReadPixels(0, 0, *self.size, channels, kind, ctypes.c_void_p(pixels.ctypes.data))
        return pixels

    def _attach(self, attachment: int, storage: int, samples: int) -> None:
        self._renderbuffers.append(GL.glGenRenderbuffers(1))
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._renderbuffers[-1])
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, storage, *self.size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, self._renderbuffers[-1])


def mipmaps(file: bytes | None, largest: int) -> list[Mipmap]:
    """Decode an image, or make a white one, at every size down to one pixel. Software GL does that much more slowly."""
    image = Image.open(io.BytesIO(file)) if file else Image.new("RGBA", (1, 1), "white")
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    image.thumbnail((largest, largest))
    levels = [(image.size, image.tobytes())]
    image = Image.frombuffer("RGBX", *levels[0], "raw", "RGBX", 0, 1)  # RGBX keeps Pillow from premultiplying alpha.
    while max(image.size) > 1:
        width, height = (max(side - side % 2, 1) for side in image.size)
        image = image.reduce(2, (0, 0, width, height))
        levels.append((image.size, image.tobytes()))
    return levels


def _fill_texture(level: int, size: tuple[int, int], rgba: bytes | None) -> None:
    GL.glTexImage2D(GL.GL_TEXTURE_2D, level, GL.GL_RGBA8, *size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, rgba)


def _source(name: str) -> str:
    """Read a shader and expand its #include lines, which GLSL does not support."""
    text = (ASSETS / "shaders" / name).read_text("utf-8")
    return re.sub(r'#include "(.+)"', lambda line: _source(line[1]), text)


@contextmanager
def _bound(framebuffer: int) -> Iterator[None]:
    """Bind a framebuffer, and restore the previous one afterwards, since drawing may be nested."""
    before = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    try:
        yield
    finally:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, before)
