"""What the name of a shape or a joint means, across the ways that rigs spell it."""

import re
from dataclasses import dataclass

from .channels import SHAPES, VISEMES

SIDES = {"l": "Left", "left": "Left", "lf": "Left", "r": "Right", "right": "Right", "rt": "Right"}
ENDINGS = {"mesh", "shape", "geo", "bs", "target", "morph", "jnt", "joint", "bone", "bind", "def", "jx", "m", "c"}
UPPER_FACE = {"eye", "eyes", "brow", "brows"}
"""A smile or a frown of these is not the mouth's."""

ARKIT = {name.removesuffix("Left").removesuffix("Right") for name in SHAPES}
OTHER_SPELLINGS = {
    "eyeBlink": "blink eyesblink eyeclose eyesclose eyeclosed eyesclosed まばたき",
    "eyeLookUp": "eyeslookup",
    "eyeLookDown": "eyeslookdown",
    "eyeWide": "eyeswide",
    "browDown": "browsdown browdrop",
    "browInnerUp": "browraiseinner",
    "browOuterUp": "browraiseouter",
    "cheekSquint": "cheekraise",
    "jawOpen": "mouthopen jawdrop openmouth",
    "mouthSmile": "smile",
    "mouthFrown": "frown",
    "mouthPucker": "pucker kiss",
    "mouthLowerDown": "mouthdownlower",
    "mouthUpperUp": "mouthupupper",
    "aa": "a ah あ",
    "E": "ee eh え",
    "ih": "i い",
    "oh": "o お",
    "ou": "u oo う",
    "PP": "mbp",
    "FF": "fv",
}
PROPER = {name.lower(): name for name in (*ARKIT, *VISEMES[1:])}
STEMS = {spelling: name for name, spellings in OTHER_SPELLINGS.items() for spelling in spellings.split()} | PROPER


@dataclass(frozen=True)
class Meaning:
    stem: str
    """A channel's name without its side."""
    side: str
    """Left, Right or nothing."""
    family: str
    """What the name starts with, which tells one set of shapes from another on the same rig."""
    proper: bool
    """Whether this is the stem's standard spelling."""


def words(name: str) -> tuple[list[str], str]:
    """A name's words in lower case, less numbers, its side and any ending such as "_jnt"; and that side."""
    found = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+", name)]
    sides = [SIDES[word] for word in found if word in SIDES]
    found = [word for word in found if word not in SIDES]
    while len(found) > 1 and found[-1] in ENDINGS:
        found.pop()
    if found and not sides and (joined := re.fullmatch("(.+)(left|right)|(left|right)(.+)", found[-1])):
        found[-1], sides = joined[1] or joined[4], [SIDES[joined[2] or joined[3]]]
    return found, "".join(sides)


def shape_meaning(name: str) -> Meaning | None:
    found, side = words(name)
    for start in range(len(found)):
        spelling = "".join(found[start:])
        if spelling in STEMS and side in ("", "Left", "Right"):
            if STEMS[spelling].startswith("mouth") and UPPER_FACE.intersection(found[:start]):
                return None
            return Meaning(STEMS[spelling], side, " ".join(found[:start]), spelling in PROPER)
    return None
