"""Animation in FBX: a take with a curve for each shape and each axis of a joint."""

import numpy as np

from ...characters.assembly import unique
from ...characters.fbx.nodes import Node
from ...face.channels import FULL_GAZE
from ..common.cubic import HermiteCurve
from ..common.keys import Keys
from ..common.source import body_clip_times, held, reading_body_clip
from .body import ROTATION, TRANSLATION, WEIGHT, Property
from .document import FbxDocument, TakeInfo, leaves, properties, ticks
from .static import StaticScene

LINEAR, SMOOTH, BROKEN = 0x104, 0x408, 0xC08
"""A key's flags. The last two are cubic, with tangents that the reader must not compute again."""
DEFAULT_KEY_DATA = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)
"""No slopes, and tangent weights of a third each way, which FBX packs as ten-thousandths into the bits of a float."""


def add_animation(document: FbxDocument, keys: Keys, scene: StaticScene) -> TakeInfo:
    clip, character, chosen = keys.clip, keys.clip.puppet.character, keys.clip.options.body_clip or ""
    body = scene.body_clip(character, chosen) if chosen else None
    seconds = body_clip_times(chosen, body.seconds if body else 0, clip.rate, len(clip.frames), clip.part)
    count = len(seconds)
    times = ticks(clip.numbers.start + np.arange(count), clip.rate, scene.encoded.ticks_per_second)
    take = TakeInfo(unique([*scene.encoded.take_names, clip.name])[-1], clip.rate, times[0], times[-1])
    layer = _Layer(document, take, times)

    for name, column in keys.driven_shapes().items():
        if channels := scene.channels.get(name):  # An in-between has none: its channel blends it in.
            curve = keys.of_shapes([column]).scaled(100)
            for channel in channels:
                layer.add((int(channel.id), WEIGHT), WEIGHT, {WEIGHT: curve})

    for motion in keys.joint_motions():
        bone = scene.bones[motion.joint]
        rotation, angles, turns = (int(bone.id), ROTATION), bone.angles, motion.turns
        if body and motion.is_added:
            with reading_body_clip(character, chosen):
                angles, turns = body.values(rotation, angles, seconds), held(turns, count)
        curves = (keys.curve(axis[:, None], FULL_GAZE, motion.is_of_lips) for axis in bone.turned(angles, turns).T)
        layer.add(rotation, "R", dict(zip("XYZ", curves, strict=True)))
        if motion.shifts is not None:
            curve = keys.of_translations(bone.translations(motion.shifts), motion.is_of_lips)
            layer.add((int(bone.id), TRANSLATION), "T", dict(zip("XYZ", curve.components(), strict=True)))

    if body:
        with reading_body_clip(character, chosen):
            for animated, track in body.layers[0].items():
                if animated in layer.animated:
                    continue
                node = document.add_copy(track.node)
                if clip.part or not body.contains(track):  # Importers go by the keys, and not by the take's ends.
                    layer.connect(animated, node, body.sampled(track, seconds))
                else:
                    layer.connect(animated, node, {})
                    for part, copy in body.offset(track, int(take.start)).items():
                        document.connect(document.add_copy(copy), node, part)
    return take


class _Layer:
    """The one animation layer of a new take."""

    def __init__(self, document: FbxDocument, take: TakeInfo, times: np.ndarray) -> None:
        self._document, self._times, self._rate = document, times, float(take.rate)
        self._layouts: dict[bytes, list[Node]] = {}
        self.animated: set[Property] = set()
        ends = zip(("LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"), take.span * 2, strict=True)
        limits = properties(*((name, "KTime", time) for name, time in ends))
        stack = document.add("AnimationStack", take.name, "", [limits], "AnimStack")
        self._id = document.add("AnimationLayer", "BaseLayer", "", [], "AnimLayer")
        document.connect(self._id, stack)

    def add(self, animated: Property, label: str, curves: dict[str, HermiteCurve]) -> None:
        """Animate a property, with a curve for each of its parts."""
        parts = properties(*((f"d|{part}", "Number", float(curve.values[0, 0])) for part, curve in curves.items()))
        self.connect(animated, self._document.add("AnimationCurveNode", label, "", [parts], "AnimCurveNode"), curves)

    def connect(self, animated: Property, node: np.int64, curves: dict[str, HermiteCurve]) -> None:
        """Animate a property by a curve node that is in the document."""
        document, (owner, name) = self._document, animated
        document.connect(node, self._id)
        document.connect(node, np.int64(owner), name)
        for part, curve in curves.items():
            version, times, *attributes = self._layout(curve)
            keys = curve.values[:, 0]
            default, values = leaves(Default=float(keys[0]), KeyValueFloat=keys.astype(np.float32))
            content = [default, version, times, values, *attributes]
            document.connect(document.add("AnimationCurve", "", "", content, "AnimCurve"), node, f"d|{part}")
        self.animated.add(animated)

    def _layout(self, curve: HermiteCurve) -> list[Node]:
        """Make a curve's time and attribute nodes. Linear curves with keys on the same frames share theirs."""
        if curve.slopes is None:
            if (frames := curve.times.tobytes()) not in self._layouts:
                self._layouts[frames] = self._nodes(curve, np.array([LINEAR]), DEFAULT_KEY_DATA)
            return self._layouts[frames]
        in_slopes, out_slopes = curve.slopes[..., 0].T * self._rate
        data = np.tile(DEFAULT_KEY_DATA, (len(out_slopes), 1))
        data[:, 0], data[:-1, 1] = out_slopes, in_slopes[1:]
        return self._nodes(curve, np.where(in_slopes == out_slopes, SMOOTH, BROKEN), data.ravel())

    def _nodes(self, curve: HermiteCurve, flags: np.ndarray, data: np.ndarray) -> list[Node]:
        return leaves(
            KeyVer=4009,
            KeyTime=self._times[curve.times],
            KeyAttrFlags=flags.astype(np.int32),
            KeyAttrDataFloat=data,
            KeyAttrRefCount=np.full(len(flags), len(curve.times) // len(flags), np.int32),
        )
