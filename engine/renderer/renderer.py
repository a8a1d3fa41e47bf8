"""Draws a puppet."""

import numpy as np
from OpenGL import GL

from ..face.poses import Poses
from ..face.puppet import Puppet
from . import lighting, shadows
from .camera import Camera
from .gl import Framebuffer, Geometry, Program, Texture, is_software, switch
from .look import PLAIN, Look, heat_colors
from .part import EXPOSURE_OPEN, EXPOSURE_SHUT, PAINT, Part, textures

GLOSSY = 0.25
"""Below this roughness, a highlight is too small for per-vertex lighting."""


class Renderer:
    """Draws a puppet. Create and use it with the same OpenGL 3.3 context current.

    A `fine` picture is multisampled and lit per pixel. Otherwise it is lit per vertex and a filter smooths its edges,
    which software GL can do in real time. The default is fine on a GPU.
    """

    def __init__(self, puppet: Puppet, fine: bool | None = None) -> None:
        self.fine = not is_software() if fine is None else fine
        self._puppet = puppet
        meshes, images = puppet.character.meshes, textures(puppet.character)
        self._ends = np.cumsum([len(mesh.vertices) for mesh in meshes])
        eyeballs = lighting.eyeballs(puppet)
        self._parts = [
            Part(mesh, images[mesh.material.texture], turning.mean() > 0.5)
            for mesh, turning in zip(meshes, self._by_part(eyeballs), strict=True)
        ]
        self._textures = {file: Texture.of(image) for file, image in images.items()}
        self._programs: dict[tuple[str, ...], Program] = {}
        self._screen = Geometry(np.arange(3))
        self._canvas = Framebuffer(1, 1, samples=4 if self.fine else 0)
        self._backdrop: Framebuffer | None = None
        self._no_heat = self._heat = np.zeros(self._ends[-1])
        self._upload(PAINT, heat_colors(self._no_heat))
        for location, curves in ((EXPOSURE_SHUT, lighting.SHUT), (EXPOSURE_OPEN, lighting.OPEN)):
            self._upload(location, shadows.cast(self._parts, lighting.posed(puppet, curves), eyeballs))

    def draw(self, poses: Poses, index: int, camera: Camera, target: Framebuffer, look: Look = PLAIN) -> None:
        """Draw one of the poses."""
        if look.draft and not self.fine:
            with target.drawing():
                self._draw_scene(poses, index, camera, target.size, look)
            return
        self._canvas = self._canvas.resized(target.size)
        with self._canvas.drawing():
            self._draw_scene(poses, index, camera, target.size, look)
        with target.drawing():
            self._canvas.texture.bind()
            self._cover(target.size, "finish", f"SMOOTH_EDGES {int(not self.fine)}")

    def _program(self, *arguments: str) -> Program:
        if arguments not in self._programs:
            self._programs[arguments] = Program(*arguments)
        return self._programs[arguments]

    def _by_part(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self._ends[:-1])

    def _upload(self, location: int, values: np.ndarray) -> None:
        for part, own in zip(self._parts, self._by_part(values), strict=True):
            part.geometry.upload(location, own)

    def _draw_scene(self, poses: Poses, index: int, camera: Camera, size: tuple[int, int], look: Look) -> None:
        if (heat := self._no_heat if look.heat is None else look.heat) is not self._heat:
            self._heat = heat
            self._upload(PAINT, heat_colors(heat))
        self._draw_backdrop(size)
        matrix = camera.matrix(size[0] / size[1])
        scene = {"camera": matrix, "to_eye": camera.axes[:, 2], "lights": lighting.LIGHTS.T}
        scene["mouth_open"] = np.array(lighting.mouth_open(self._puppet, poses, index))
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glPolygonOffset(1, 2)
        switch(GL.GL_POLYGON_OFFSET_FILL, look.surface == "wireframe")
        posed = zip(self._parts, self._puppet.deform(poses, index), strict=True)
        for part, vertices in sorted(posed, key=lambda pair: pair[0].order):
            part.move(vertices)
            self._draw_part(part, look, scene)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        if look.surface == "wireframe":
            GL.glEnable(GL.GL_BLEND)
            self._program("wire", "wire").use(camera=matrix)
            for part in self._parts:
                if not part.is_hair:
                    part.geometry.draw_lines(part.edges)

    def _draw_part(self, part: Part, look: Look, scene: dict[str, np.ndarray]) -> None:
        material = part.material
        clay = look.surface != "shaded" and not part.is_eye  # Blank eyes would hide the gaze.
        uniforms = part.clay_uniforms if clay else part.uniforms
        program = self._program(
            "surface",
            "surface",
            f"ALPHA_{material.alpha.upper()}",
            f"DOUBLE_SIDED {str(material.double_sided).lower()}",
            "LIT_BY_PIXEL" if self.fine or uniforms["roughness"] < GLOSSY else "LIT_BY_VERTEX",
            "CLAY" if clay else "TEXTURED",
        )
        program.use(**uniforms, **scene)
        switch(GL.GL_BLEND, part.blended)
        switch(GL.GL_CULL_FACE, not material.double_sided)
        self._textures[material.texture].bind()
        part.geometry.draw()
        GL.glFlush()  # Software GL can now fill this part's pixels while the next one's vertices are worked out.

    def _cover(self, size: tuple[int, int], *arguments: str) -> None:
        """Run a fragment shader over the whole picture."""
        for capability in (GL.GL_DEPTH_TEST, GL.GL_BLEND, GL.GL_CULL_FACE):
            GL.glDisable(capability)
        self._program("screen", *arguments).use(size=size)
        self._screen.draw()

    def _draw_backdrop(self, size: tuple[int, int]) -> None:
        """Draw the backdrop. Software GL copies a cached one, which is much faster than drawing it."""
        if self.fine:
            self._cover(size, "backdrop")
            return
        if not self._backdrop or self._backdrop.size != size:
            self._backdrop = self._backdrop.resized(size) if self._backdrop else Framebuffer(*size)
            with self._backdrop.drawing():
                self._cover(size, "backdrop")
        self._backdrop.copy_out()
