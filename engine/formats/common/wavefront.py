"""A rig as Wavefront OBJ text, in which only the points change from frame to frame."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from ...characters.assembly import unique
from ...face.character import Material
from ...system.files import flush
from .clip import Clip
from .signature import PLACEHOLDER, sign
from .textures import plain_name, save_texture

LARGEST_LOOKED_UP = 2**14
_THOUSANDTHS = np.array([b"%03d" % number for number in range(1000)], "S4").view(np.uint32)


class MeshWriter:
    """Writes the clip's character as one OBJ object, with a group for each surface. Creating it saves the materials."""

    def __init__(self, clip: Clip) -> None:
        # In OBJ, a space separates the names of two libraries, and # begins a comment.
        library = clip.staging.side_file(".mtl", re.sub(r"[\s#]", "_", clip.name))
        library.write_bytes(_materials(clip).encode())
        sign(library)
        name = plain_name(clip.puppet.character.name)
        self._head = f"# {PLACEHOLDER}\nmtllib {library.name}\no {name}\n".encode(errors="surrogateescape")
        self._tail = _topology(clip)

    def write(self, points: np.ndarray, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines([self._head, number_lines(b"v", points), self._tail])
        sign(path)
        flush(path)  # Now, in parallel with other work, and not for all frames at the end.


def write_at_rest(clip: Clip) -> None:
    """Write the rest mesh beside a point cache, which has no mesh of its own."""
    points = np.concatenate([surface.points for surface in clip.rig.surfaces])
    MeshWriter(clip).write(points, clip.staging.side_file(".obj"))


def estimate(clip: Clip) -> int:
    """Estimate the bytes of one frame."""
    rig = clip.rig
    uvs, triangles = (sum(len(getattr(surface, field)) for surface in rig.surfaces) for field in ("uvs", "triangles"))
    index_digits = np.log10(rig.point_count) + 0.5
    return int(31 * rig.point_count + 21 * uvs + (8 + 6 * index_digits) * triangles)


def _topology(clip: Clip) -> bytes:
    """Format the UVs and faces."""
    surfaces, names = clip.rig.surfaces, _material_names(clip)
    text = [number_lines(b"vt", np.concatenate([surface.uvs for surface in surfaces])), b"s 1\n"]
    firsts = np.ones(2, np.intp)
    for surface in surfaces:
        text.append(f"g {plain_name(surface.name)}\n".encode())
        faces = np.stack([surface.triangles, surface.corners], axis=-1) + firsts
        for slot, material in enumerate(surface.materials):
            own = faces[surface.slots == slot]
            text.append(f"usemtl {names[material]}\n".encode())
            text.append(b"f %d/%d %d/%d %d/%d\n" * len(own) % tuple(own.ravel().tolist()))
        firsts += len(surface.points), len(surface.uvs)
    return b"".join(text)


def number_lines(keyword: bytes, rows: np.ndarray) -> bytes:
    """Format each row as a line, with six decimals.

    Formatting the numbers one by one is ten times too slow. Instead, their digits are looked up into fixed-width cells,
    and the padding is then deleted.
    """
    size = np.abs(rows)
    if not size.max() < LARGEST_LOOKED_UP:
        return (keyword + b" %.6f" * rows.shape[1] + b"\n") * len(rows) % tuple(rows.ravel().tolist())
    whole = size.astype(np.int32)
    millionths = np.minimum(((size - np.floor(size)) * 1e6 + 0.5).astype(np.int32), 999_999)
    high = millionths // 1000
    low = millionths - 1000 * high
    wholes = _wholes(int(whole.max()).bit_length())
    number = np.dtype([("whole", wholes.dtype), ("high", np.uint32), ("low", np.uint32)])
    lines = np.empty(len(rows), [("keyword", f"S{len(keyword)}"), ("numbers", number, rows.shape[1:]), ("end", "S1")])
    lines["keyword"], lines["end"] = keyword, b"\n"
    lines["numbers"]["whole"] = wholes.take(2 * whole + (rows < 0))
    lines["numbers"]["high"], lines["numbers"]["low"] = _THOUSANDTHS.take(high), _THOUSANDTHS.take(low)
    return lines.tobytes().translate(None, b"\0")


@cache
def _wholes(bits: int) -> np.ndarray:
    return np.array([b" %s%d." % (sign, number) for number in range(2**bits) for sign in (b"", b"-")])


def _material_names(clip: Clip) -> dict[Material, str]:
    materials = clip.rig.materials
    return dict(zip(materials, unique(map(plain_name, materials.values())), strict=True))


def _materials(clip: Clip) -> str:
    lines = [f"# {PLACEHOLDER}"]
    for material, name in _material_names(clip).items():
        texture = save_texture(material, clip.staging)
        red, green, blue, opacity = (1, 1, 1, 1) if texture else material.color
        lines += ["", f"newmtl {name}", f"Kd {red:.4f} {green:.4f} {blue:.4f}", "Ks 0.5 0.5 0.5", "illum 2"]
        lines.append(f"Ns {1000 * (1 - material.roughness) ** 2:.1f}")
        if texture:
            lines.append(f"map_Kd {texture}")
        if material.alpha != "opaque":
            lines.append(f"map_d {texture}" if texture else f"d {opacity:.4f}")
    return "\n".join(lines) + "\n"
