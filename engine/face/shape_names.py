"""Matching channels to shapes by their names, and by what a character's file declares."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ...assets import ASSETS
from .channels import COLUMN, VISEMES, sides
from .character import Character
from .mapping import TARGETS, Gains, Mapping
from .naming_schemes import Meaning, shape_meaning, words

SHIPPED = ASSETS / "mappings"


def named_shapes(character: Character, names: Sequence[str], ignored: Collection[str] = ()) -> Gains:
    """Map channels to some of a character's shapes. Of two names that are equally good, the earlier wins.

    `ignored` holds the spellings that version 1 lacked. It also had only one shipped mapping.
    """
    if shipped := shipped_shapes(character.shape_names, "valid" if ignored else "*"):
        return _limited(shipped, set(names))
    meshes = [[name for name in names if name in mesh.shapes] for mesh in character.meshes]
    return match_shapes(meshes, ignored) | _declared_shapes(_limited(character.declared.shapes, set(names)), ignored)


def shipped_shapes(names: Iterable[str], pattern: str = "*") -> Gains:
    """Return the gains of a mapping that comes with Lipwright, if nearly all its shapes are among the `names`."""
    present = {_bare(name): name for name in names}
    for path in sorted(SHIPPED.glob(f"{pattern}.json")):
        mapping = Mapping.load(path)
        own = {name: present[_bare(name)] for name in mapping.shape_names if _bare(name) in present}
        if len(own) > 2 * len(mapping.shape_names) / 3:
            shapes = _limited(mapping.shapes, set(own))
            return {channel: {own[name]: gain for name, gain in gains.items()} for channel, gains in shapes.items()}
    return {}


def _bare(name: str) -> str:
    """Remove the name of a shape's deformer, which FBX puts before it."""
    return name.rpartition(".")[2].casefold()


def _limited(shapes: Gains, names: set[str]) -> Gains:
    """Keep these shapes, where their gain is not 0, and the channels that then drive any."""
    kept = {
        key: {name: gains[name] for name in gains if name in names and gains[name]} for key, gains in shapes.items()
    }
    return {key: gains for key, gains in kept.items() if gains}


def _declared_shapes(groups: Gains, ignored: Collection[str]) -> Gains:
    """Map channels through a VRM's expressions. Presets have channel names; the rest are matched like shapes."""
    shapes = {
        channel: {name: gain * share for group, share in shares.items() for name, gain in groups[group].items()}
        for channel, shares in match_shapes([list(groups)], ignored).items()
    }
    return shapes | {channel: gains for channel, gains in groups.items() if channel in TARGETS}


def match_shapes(meshes: list[list[str]], ignored: Collection[str] = ()) -> Gains:
    """Match channels to shapes, given each mesh's shape names.

    On each mesh, a channel gets one shape or the parts of a split shape. The most complete family of names is
    preferred.
    """
    every = dict.fromkeys(name for names in meshes for name in names)
    meanings = {name: meaning for name in every if (meaning := shape_meaning(name, ignored))}
    endings = {words(name)[-1]: name for name in meanings}
    if endings.keys() >= {"oo", "uu"}:
        meanings[endings["oo"]] = replace(meanings[endings["oo"]], stem="oh")
    sets: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for meaning in meanings.values():
        sets[meaning.family, meaning.stem in VISEMES].append(meaning.stem)
    ranks = {}
    for name, meaning in meanings.items():
        stems = sets[meaning.family, meaning.stem in VISEMES]
        # A few names that end in a letter, such as Hair_A and Hair_E, are not a set of visemes.
        is_set = len(stems) >= 3 if "aa" in stems else len(stems) > len(VISEMES) / 2 and not ignored
        if meaning.stem not in VISEMES or (is_set and ("oh" in stems or "ou" in stems)):
            ranks[name] = meaning.place > 0, -len(stems), meaning.place
    shapes: Gains = {}
    for names in meshes:
        best: dict[str, dict[str, Meaning]] = defaultdict(dict)
        for name in sorted((name for name in names if name in ranks), key=ranks.__getitem__):
            best[meanings[name].stem][name] = meanings[name]
        for stem, candidates in best.items():
            for channel, gains in _channels(stem, candidates).items():
                shapes.setdefault(channel, {}).update(gains)
    return shapes


def _channels(stem: str, candidates: dict[str, Meaning]) -> Gains:
    """Assign shapes (best first) to a stem's channels. A rig may split a shape that ARKit does not, or the reverse."""
    parts: dict[tuple[str, str], str] = {}
    for name, meaning in candidates.items():
        parts.setdefault((meaning.lip, meaning.side), name)
    parts = {(lip, side): name for (lip, side), name in parts.items() if not lip} or parts
    unsided = [name for (_, side), name in parts.items() if not side]
    sided = {name: side for (_, side), name in parts.items() if side}
    if stem in COLUMN:
        return {stem: dict.fromkeys(unsided or sided, 1.0)}
    if unsided and len(sided) < 2:
        return {} if stem in ("jaw", "mouth") else {channel: dict.fromkeys(unsided, 0.5) for channel in sides(stem)}
    return {stem + side: {name: 1.0 for name in sided if sided[name] == side} for side in sided.values()}
