"""Draws a puppet into whichever framebuffer is bound."""

import numpy as np
from OpenGL import GL

from ..face.character import Material
from ..face.poses import Poses
from ..face.puppet import Puppet
from . import lighting
from .camera import Camera
from .gl import Canvas, Geometry, Program, Texture, is_software, switch
from .part import EXPOSURE_OPEN, EXPOSURE_SHUT, Part, textures

GLOSSY = 0.25
"""Below this roughness a highlight is too small to be found at the vertices."""


class Renderer:
    """Make, use and release it with one OpenGL 3.3 context current.

    A `fine` picture is multisampled and lit at every pixel. Otherwise it is lit at the vertices and a filter smooths
    its edges, which software GL can do in real time. The default is fine on a GPU.
    """

    def __init__(self, puppet: Puppet, fine: bool | None = None) -> None:
        self._puppet = puppet
        self._fine = not is_software() if fine is None else fine
        meshes = puppet.character.meshes
        images = textures(puppet.character)
        self._parts = [Part(mesh, images[mesh.material.texture]) for mesh in meshes]
        self._textures = {file: Texture.of(image) for file, image in images.items()}
        variants = {self._variant(mesh.material) for mesh in meshes}
        self._programs = {defines: Program("surface", *defines) for defines in variants}
        self._finish = Program("finish") if self._fine else Program("finish", "SMOOTH_EDGES")
        self._screen = Geometry(np.arange(3))
        self._canvas = Canvas(1, 1)
        self._cast_shadows()

    def draw(self, poses: Poses, index: int, camera: Camera, width: int, height: int) -> None:
        """Draw one of the poses, at a size in device pixels."""
        if self._canvas.size != (width, height):
            self._canvas.release()
            self._canvas = Canvas(width, height, samples=4 if self._fine else 0)
        with self._canvas.drawing():
            self._draw_surfaces(poses, index, camera)
        for capability in (GL.GL_DEPTH_TEST, GL.GL_BLEND, GL.GL_CULL_FACE):
            GL.glDisable(capability)
        self._finish.use(size=(width, height))
        self._canvas.texture.bind()
        self._screen.draw()

    def release(self) -> None:
        for part in self._parts:
            part.geometry.release()
        for texture in self._textures.values():
            texture.release()
        for program in (*self._programs.values(), self._finish):
            program.release()
        self._screen.release()
        self._canvas.release()

    def _variant(self, material: Material) -> tuple[str, ...]:
        """The definitions with which surface.vert and surface.frag draw a material."""
        by_pixel = self._fine or material.roughness < GLOSSY
        return (
            f"ALPHA_{material.alpha.upper()}",
            f"DOUBLE_SIDED {str(material.double_sided).lower()}",
            "LIT_BY_PIXEL" if by_pixel else "LIT_BY_VERTEX",
        )

    def _draw_surfaces(self, poses: Poses, index: int, camera: Camera) -> None:
        width, height = self._canvas.size
        matrix, to_eye = camera.matrix(width / height), camera.axes[:, 2]
        mouth_open = lighting.mouth_open(self._puppet, poses, index)
        for program in self._programs.values():
            program.use(camera=matrix, to_eye=to_eye, lights=lighting.LIGHTS.T, mouth_open=mouth_open)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        posed = zip(self._parts, self._puppet.deform(poses, index), strict=True)
        for part, vertices in sorted(posed, key=lambda pair: pair[0].turn):
            part.move(vertices)
            material = part.material
            switch(GL.GL_BLEND, material.alpha == "blend")
            switch(GL.GL_CULL_FACE, not material.double_sided)
            program = self._programs[self._variant(material)]
            program.use(color=material.color, roughness=material.roughness, albedo=part.albedo)
            self._textures[material.texture].bind()
            part.geometry.draw()
            GL.glFlush()  # Software GL can now fill this part's pixels while the next one's vertices are worked out.

    def _cast_shadows(self) -> None:
        eyeballs = lighting.eyeballs(self._puppet)
        for location, curves in ((EXPOSURE_SHUT, lighting.SHUT), (EXPOSURE_OPEN, lighting.OPEN)):
            pose, normals = lighting.posed(self._puppet, curves), []
            for part, vertices in zip(self._parts, pose, strict=True):
                part.move(vertices)
                normals.append(part.normals.of(vertices))
            exposure = lighting.exposure(np.concatenate(pose), np.concatenate(normals), self._draw_casters)
            exposure[eyeballs] = lighting.EYE_EXPOSURE
            ends = np.cumsum([len(vertices) for vertices in pose])
            for part, shares in zip(self._parts, np.split(exposure, ends[:-1]), strict=True):
                part.geometry.upload(location, part.normals.blur(part.normals.blur(shares)))

    def _draw_casters(self) -> None:
        GL.glEnable(GL.GL_DEPTH_TEST)
        for part in self._parts:
            if part.material.alpha == "opaque":
                switch(GL.GL_CULL_FACE, not part.material.double_sided)
                part.geometry.draw()
