"""Draws a puppet into whichever framebuffer is bound."""

import numpy as np
from OpenGL import GL

from ..face.character import Mesh
from ..face.puppet import Poses, Puppet
from . import lighting
from .camera import Camera
from .gl import Canvas, Geometry, Program, Texture, is_software, switch
from .normals import Normals

POSITION, NORMAL, UV, EXPOSURE = range(4)
"""The input locations of surface.vert."""
ALPHA_MODES = ("opaque", "mask", "blend")
"""In the order in which they are drawn."""


class Part:
    """One mesh, on the GPU."""

    def __init__(self, mesh: Mesh) -> None:
        self.material = mesh.material
        self.normals = Normals(mesh)
        self.geometry = Geometry(mesh.triangles)
        self.geometry.upload(UV, mesh.uvs)
        self._shown = np.empty(0)

    def move(self, vertices: np.ndarray) -> None:
        if not np.array_equal(vertices, self._shown):
            self._shown = vertices.copy()
            self.geometry.upload(POSITION, vertices)
            self.geometry.upload(NORMAL, self.normals.of(vertices))


class Renderer:
    """Make, use and release it with one OpenGL 3.3 context current.

    Edges are smoothed by multisampling on a GPU and by a cheaper filter on software GL, unless `multisample` says.
    """

    def __init__(self, puppet: Puppet, multisample: bool | None = None) -> None:
        self._puppet = puppet
        self._samples = 4 if (not is_software() if multisample is None else multisample) else 0
        self._parts = [Part(mesh) for mesh in puppet.character.meshes]
        self._textures = {file: Texture.decode(file) for file in {part.material.texture for part in self._parts}}
        self._surfaces = {mode: Program("surface", f"ALPHA_{mode.upper()}") for mode in ALPHA_MODES}
        self._finish = Program("finish") if self._samples else Program("finish", "SMOOTH_EDGES")
        self._screen = Geometry(np.arange(3))
        self._canvas = Canvas(1, 1)
        self._cast_shadows()

    def draw(self, poses: Poses, index: int, camera: Camera, width: int, height: int) -> None:
        """Draw one of the poses, at a size in device pixels."""
        width, height = max(width, 1), max(height, 1)
        if self._canvas.size != (width, height):
            self._canvas.release()
            self._canvas = Canvas(width, height, self._samples)
        for part, vertices in zip(self._parts, self._puppet.deform(poses, index), strict=True):
            part.move(vertices)
        with self._canvas.drawing():
            self._draw_surfaces(camera, width / height)
        for capability in (GL.GL_DEPTH_TEST, GL.GL_BLEND, GL.GL_CULL_FACE):
            GL.glDisable(capability)
        self._finish.use(pixel=(1 / width, 1 / height))
        self._canvas.texture.bind()
        self._screen.draw()

    def release(self) -> None:
        for part in self._parts:
            part.geometry.release()
        for resource in (*self._textures.values(), *self._surfaces.values()):
            resource.release()
        self._finish.release()
        self._screen.release()
        self._canvas.release()

    def _draw_surfaces(self, camera: Camera, aspect: float) -> None:
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        for mode, program in self._surfaces.items():
            switch(GL.GL_BLEND, mode == "blend")
            program.use(camera=camera.matrix(aspect), to_eye=camera.axes[:, 2], lights=lighting.LIGHTS.T)
            for part in self._parts:
                if part.material.alpha == mode:
                    switch(GL.GL_CULL_FACE, not part.material.double_sided)
                    program.use(color=part.material.color, roughness=part.material.roughness)
                    self._textures[part.material.texture].bind()
                    part.geometry.draw()

    def _cast_shadows(self) -> None:
        def draw_casters() -> None:
            GL.glEnable(GL.GL_DEPTH_TEST)
            GL.glDisable(GL.GL_CULL_FACE)
            for part in self._parts:
                if part.material.alpha == "opaque":
                    part.geometry.draw()

        pose = lighting.posed(self._puppet, lighting.UNCOVERED)
        normals = []
        for part, vertices in zip(self._parts, pose, strict=True):
            part.move(vertices)
            normals.append(part.normals.of(vertices))
        exposure = lighting.exposure(np.concatenate(pose), np.concatenate(normals), draw_casters)
        exposure[lighting.eyeballs(self._puppet)] = lighting.EYE_EXPOSURE
        ends = np.cumsum([len(vertices) for vertices in pose])
        for part, shares in zip(self._parts, np.split(exposure, ends[:-1]), strict=True):
            part.geometry.upload(EXPOSURE, part.normals.blur(part.normals.blur(shares)))
