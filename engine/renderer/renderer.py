"""Draws a puppet."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..face.deformer import Deformer, deformer_of
from ..face.poses import Poses
from ..face.puppet import Puppet
from . import lighting, shadows
from .calls import GL
from .camera import Camera
from .gl import NORMAL_MAP, Framebuffer, Geometry, Program, Texture, is_software, mipmaps, switch
from .gpu_mesh import EXPOSURE_OPEN, EXPOSURE_SHUT, IRIS, PAINT, TINT, UV, GpuMesh
from .look import PLAIN, Look, heat_colors
from .material import ShaderMaterial
from .pupils import NO_IRIS, iris_coordinates

LEVELS = (620, 440, 310, 220, 155)
"""The pixels across a face up to which each level of detail serves. Software GL spends half its time on triangles."""
EXTREMES = (
    {"jawOpen": 0.6, "aa": 1, "eyeBlink": 1},
    {"mouthPucker": 1.0, "browInnerUp": 1.0},
    {"jawOpen": 0.3, "mouthClose": 0.3, "mouthFunnel": 0.5, "mouthShrugLower": 0.6},
    {"mouthPress": 0.6, "mouthRollLower": 0.6, "mouthRollUpper": 0.4, "mouthSmile": 0.6},
)
"""The poses whose shape every level must keep."""
MOST_DECIMATED = 500_000
"""More triangles than this take too long and too much memory to decimate."""
DECODERS = min(max((os.cpu_count() or 1) - 1, 1), 4)
"""The threads that decode textures. They leave a core to the window."""

_DECIMATIONS = WeakKeyDictionary[Puppet, dict[int, Future[tuple[Deformer, np.ndarray]]]]()
"""Each puppet's levels of detail, which all its renderers share."""


class Renderer:
    """Draws a puppet. Create and use it with the same OpenGL 3.3 context current.

    A `fine` picture is multisampled and lit per pixel. Otherwise it is lit per vertex and a filter smooths its edges,
    which software GL can do in real time. The default is fine on a GPU.
    """

    def __init__(self, puppet: Puppet, fine: bool | None = None) -> None:
        self.fine = not is_software() if fine is None else fine
        self._puppet = puppet
        self._face_size = Camera.framing(puppet.face_bounds).subject_size
        self._decimations = _DECIMATIONS.setdefault(puppet, {})
        self._levels: dict[int, GpuMesh] = {}
        self._programs: dict[tuple[str, ...], Program] = {}
        self._screen = Geometry(np.arange(3))
        self._canvas = Framebuffer(1, 1, samples=4 if self.fine else 0)
        self._backdrop: Framebuffer | None = None
        self._textures: dict[bytes | None, Texture] = {}
        deformer, meshes = deformer_of(puppet.character), puppet.character.meshes
        means = self._load_textures({mesh.material.texture for mesh in meshes})

        eyeballs = lighting.eyeballs(puppet)
        tints = [np.ones((len(mesh.vertices), 3)) if mesh.colors is None else mesh.colors for mesh in meshes]
        colors = np.vstack([tint * mesh.material.color[:3] for mesh, tint in zip(meshes, tints, strict=True)])
        turning = eyeballs if eyeballs.any() else lighting.eyeballs(puppet, lighting.GAZE_BY_SHAPES)
        irises = iris_coordinates(deformer, turning, colors)
        self._parts = [
            ShaderMaterial(
                mesh, means[mesh.material.texture], eyeballs[own].mean() > 0.5, (irises[own] != NO_IRIS).any()
            )
            for mesh, own in zip(meshes, map(slice, deformer.starts, deformer.starts[1:]), strict=True)
        ]
        self._order = sorted(range(len(meshes)), key=lambda mesh: self._parts[mesh].order)

        self._model = model = GpuMesh(deformer)
        self._no_heat = self._heat = np.zeros(len(eyeballs))
        model.set(PAINT, heat_colors(self._no_heat))
        for location, values in (
            (UV, np.vstack([mesh.uvs for mesh in meshes])),
            (TINT, np.vstack(tints)),
            (IRIS, irises),
        ):
            model.set(location, values)
        for location, curves in ((EXPOSURE_SHUT, lighting.SHUT), (EXPOSURE_OPEN, lighting.OPEN)):
            model.set(location, shadows.cast(model, puppet.posed(curves), eyeballs))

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

    def _load_textures(self, files: set[bytes | None]) -> dict[bytes | None, np.ndarray]:
        """Upload images, and return their mean sRGB colours."""
        largest, means = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE)), {}
        with ThreadPoolExecutor(DECODERS) as pool:
            for file, levels in zip(files, pool.map(lambda file: mipmaps(file, largest), files), strict=True):
                self._textures[file] = Texture.of(levels)
                means[file] = np.frombuffer(levels[-1][1], np.uint8, 3) / 255
        return means

    def _level_of_detail(self, pixel: float, look: Look) -> GpuMesh:
        """Choose the model for a pixel of that many metres. A draft does not wait for it, and takes a finer one."""
        fitting = [level for level in LEVELS if level >= self._face_size / pixel]
        may_be_coarse = (look.draft or look.coarse) and look.surface != "wireframe" and look.heat is None
        if self.fine or not (fitting and may_be_coarse) or len(self._model.deformer.triangles) > MOST_DECIMATED:
            return self._model
        if (level := min(fitting)) not in self._levels:
            decimation = self._decimation(level)
            if decimation.done() or not look.draft:
                self._levels[level] = self._model.subset(*decimation.result())
        return next((self._levels[level] for level in sorted(fitting) if level in self._levels), self._model)

    def _decimation(self, level: int) -> Future[tuple[Deformer, np.ndarray]]:
        if level not in self._decimations:
            poses, pool = [self._puppet.posed(curves) for curves in EXTREMES], ThreadPoolExecutor(1)
            self._decimations[level] = pool.submit(self._model.decimate, self._face_size / level, poses)
            pool.shutdown(wait=False)
        return self._decimations[level]

    def _draw_scene(self, poses: Poses, index: int, camera: Camera, size: tuple[int, int], look: Look) -> None:
        if (heat := self._no_heat if look.heat is None else look.heat) is not self._heat:
            self._heat = heat
            self._model.set(PAINT, heat_colors(heat))
        model = self._level_of_detail(camera.pixel_size(*size), look)
        self._draw_backdrop(size)
        model.move(model.deformer.points(poses, index))
        matrix = camera.matrix(size[0] / size[1])
        scene: dict[str, Any] = {"camera": matrix, "to_eye": tuple(camera.axes[:, 2]), "lights": lighting.LIGHTS.T}
        scene["mouth_open"] = lighting.mouth_open(self._puppet, poses, index)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glPolygonOffset(1, 2)
        switch(GL.GL_POLYGON_OFFSET_FILL, look.surface == "wireframe")
        for mesh in self._order:
            self._use_material(self._parts[mesh], look, scene)
            model.draw(mesh)
            GL.glFlush()  # Software GL can now fill this mesh's pixels while the next one's vertices are worked out.
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        if look.surface == "wireframe":
            GL.glEnable(GL.GL_BLEND)
            self._program("wire", "wire").use(camera=matrix)
            model.draw_wireframe()

    def _use_material(self, part: ShaderMaterial, look: Look, scene: dict[str, Any]) -> None:
        material, (defines, uniforms) = part.material, part.shader(look, self.fine)
        if "NORMAL_MAPPED" in defines:
            if material.normal_map not in self._textures:  # Only now, so that the first draft need not wait.
                self._load_textures({material.normal_map})
            self._textures[material.normal_map].bind(NORMAL_MAP)
        self._textures[material.texture].bind()
        self._program("surface", "surface", *defines).use(**uniforms, **scene)
        switch(GL.GL_BLEND, material.alpha == "blend")
        switch(GL.GL_CULL_FACE, not material.double_sided)

    def _cover(self, size: tuple[int, int], *arguments: str) -> None:
        """Run a fragment shader over the whole picture."""
        for capability in (GL.GL_DEPTH_TEST, GL.GL_BLEND, GL.GL_CULL_FACE):
            GL.glDisable(capability)
        self._program("screen", *arguments).use(size=size)
        self._screen.draw(range(1))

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
