"""What the name of a shape or a joint means, across the ways that rigs spell it."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from .channels import SHAPES, VISEMES

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[左右]|[^\W\d_A-Za-z左右]+")
LONGEST_NAME = 200
SIDES = dict.fromkeys(("l", "left", "lf", "左"), "Left") | dict.fromkeys(("r", "right", "rt", "右"), "Right")
ENDINGS = {"mesh", "shape", "geo", "bs", "target", "morph", "div", "jnt", "joint", "bone", "bind", "def", "jx"}
MIDDLE = {"m", "c"}
"""Some rigs add these to names that have no side."""
LIPS = {"up": "upper", "upper": "upper", "u": "upper", "down": "lower", "lower": "lower", "d": "lower"}
QUARTERS = {"ul": ["u", "l"], "ur": ["u", "r"], "dl": ["d", "l"], "dr": ["d", "r"]}
QUARTERS |= {"lt": ["u", "l"], "lb": ["d", "l"], "rb": ["d", "r"]}
ROUNDED = ("mouthPucker", "mouthFunnel", "ou", "oh")
SPEAKING = {"mouth", "jaw", "beak", "talk", "speak", "open"}
BLINKING = re.compile("blink|wink|clos|shut", re.IGNORECASE)
UPPER = {"up", "upper", "top"}
ONE_FOR_EACH_LIP = {"mouthPucker", "mouthFunnel", "mouthClose", "mouthPress"}
UPPER_FACE = {"eye", "eyes", "brow", "brows"}
"""A smile or frown shape with one of these words is not a mouth shape."""
CORRECTIVE = {"cbs", "jcm", "mcm", "corrective"}

# Preferred spellings come first. They are those of Character Creator, Daz, MetaHuman, Mixamo, Faceshift, VRoid, MMD and
# VRChat, and the action units of FACS as Audio2Face and Meta spell them.
OTHER_SHAPES = {
    "eyeBlink": "blink eyesblink eyeclose eyesclose eyeclosed eyesclosed eyedefc eyeblk まばたき",
    "eyeLookUp": "eyeslookup",
    "eyeLookDown": "eyeslookdown",
    "eyeSquint": "eyessquint eyesquintinner lidtightener",
    "eyeWide": "eyeswide eyewiden eyespread upperlidraiser eyeopen びっくり",
    "browDown": "browsdown browdrop browlowerer browlower browsd brwangry blwang 怒り",
    "browInnerUp": "browraiseinner browraisein innerbrowraiser brwsorrow blwconf 困る",
    "browOuterUp": "browraiseouter outerbrowraiser browsup brwsurprised blwsap",
    "cheekPuff": "cheekblow",
    "cheekSquint": "cheekraise cheekraiser",
    "noseSneer": "nosewrinkle nosewrinkler sneer",
    "jaw": "jawsideways jawslide",
    "jawForward": "jawfwd jawthrust",
    "jawOpen": "openmouth mouthopen jawdrop jawdown",
    "mouthClose": "lipstogether lipstoward mouthclosed",
    "mouthFunnel": "lipfunnel lipfunneler funneler lipsfunnel",
    "mouthPucker": "pucker puckerer lipspurse kiss pout",
    "mouthSmile": "smile cornerpull cornerpuller mthfun 口角上げ にやり",
    "mouthFrown": "frown cornerdepress cornerdepressor mouthsad mthangry 口角下げ",
    "mouthDimple": "dimpler",
    "mouthStretch": "lipstretcher lipsstretch",
    "mouthPress": "lippressor",
    "mouthRollLower": "rollinlower lowerliprollin lipsucklower lipsuckd mouthlowerinside lipslowerclose",
    "mouthRollUpper": "rollinupper upperliprollin lipsuckupper lipsucku mouthupperinside lipsupperclose",
    "mouthShrugLower": "chinraiser chinraiserb chinlowerraise",
    "mouthShrugUpper": "chinraisert chinupperraise",
    "mouthLowerDown": "mouthdownlower lowerlipdepress lowerlipdepressor lowerlipdown lipslowerdown",
    "mouthUpperUp": "mouthupupper upperlipraise upperlipraiser upperlipup lipsupperup",
}
# The same for visemes, including Preston Blair's names.
OTHER_VISEMES = {
    "PP": "mbp bmp bm pbm mpb explosive m p ん",
    "FF": "fv dentallip f",
    "DD": "tldn t etc",
    "kk": "kghng k",
    "CH": "chj affricate sh",
    "SS": "sz s",
    "nn": "l n",
    "RR": "r er",
    "aa": "a ah ai open あ",
    "E": "eh ae ee wide え",
    "ih": "i iy lipopen い",
    "oh": "o ow tighto お",
    "ou": "wq u uu uw oo woo tight う",
}
SINCE_VERSION_1 = {
    "eyedefc", "lidtightener", "upperlidraiser", "browlowerer", "browlower", "blwang", "innerbrowraiser", "blwconf",
    "outerbrowraiser", "blwsap", "cheekraiser", "nosewrinkler", "jawsideways", "jawslide", "jawthrust", "lipstoward",
    "lipfunneler", "funneler", "puckerer", "cornerpuller", "cornerdepressor", "dimpler", "lipstretcher", "lippressor",
    "lipsuckd", "mouthlowerinside", "lipsucku", "mouthupperinside", "chinraiser", "chinraiserb", "chinraisert",
    "lowerlipdepressor", "upperlipraiser", "bm", "pbm", "mpb", "uu", "mouthclosed", "eyeblk", "eyeopen", "browsd",
    "sneer", "lipsfunnel", "lipsstretch", "lipslowerclose", "lipsupperclose", "chinlowerraise",
    "chinupperraise", "lipslowerdown", "lipsupperup",
}  # fmt: skip
"""The spellings that older projects must not use, or their exports would change. List each new one here too."""


def _table(stems: tuple[str, ...], others: dict[str, str]) -> dict[str, tuple[str, int]]:
    """Map each spelling to its stem and its rank among that stem's spellings."""
    spellings = {stem: [stem.lower(), *others.get(stem, "").split()] for stem in stems}
    return {spelling: (stem, place) for stem in stems for place, spelling in enumerate(spellings[stem])}


SHAPE_SPELLINGS = _table(tuple(name.removesuffix("Left").removesuffix("Right") for name in SHAPES), OTHER_SHAPES)
VISEME_SPELLINGS = _table(VISEMES[1:], OTHER_VISEMES)
JOINT_SPELLINGS = _table(
    ("neck", "head", "eye", "jaw", "lowerLip"),
    {
        "neck": "neckupper upperneck necktwist 首",
        "head": "頭",
        "eye": "eyeball 目",
        "jaw": "jawroot jawmaster jawbone lowerjaw jawlower mandible 顎 あご",
        "lowerLip": "lowerliprotation",
    },
)
del JOINT_SPELLINGS["lowerlip"]  # A joint of that name moves the lip alone, and has no hinge.


@dataclass(frozen=True)
class Meaning:
    stem: str
    """A channel's name without its side."""
    family: str
    """The name's prefix, which tells one set of shapes from another on the same rig."""
    place: int
    """The spelling's rank among those of the stem: 0 is the standard one."""
    side: str = ""
    """The side: "Left", "Right" or empty."""
    lip: str = ""
    """For a shape that moves only one lip, "upper" or "lower"."""


def words(name: str) -> list[str]:
    """Split a name into lower-case words, without numbers or endings such as "_jnt"."""
    found = [word.lower() for word in WORD.findall(name[-LONGEST_NAME:])]
    while len(found) > 1 and found[-1] in ENDINGS:
        found.pop()
    return found


def shape_meaning(name: str, ignored: Collection[str] = ()) -> Meaning | None:
    """Tell what a shape's name means, without the `ignored` spellings."""
    ending = partial(_ending, ignored=ignored)
    found = words(name)
    if not found or CORRECTIVE.intersection(found):
        return None
    # RT is "right", except after Meta's names for the quarters of the lips.
    last = ["u", "r"] if found[-2:] in (["funneler", "rt"], ["suck", "rt"]) else QUARTERS.get(found[-1], found[-1:])
    plain, side = _without_side([*found[:-1], *last])
    if shape := ending(plain, SHAPE_SPELLINGS) or (not side and ending(found, SHAPE_SPELLINGS)):
        stem, family, place = shape
        elsewhere = stem.startswith("mouth") and UPPER_FACE.intersection(family.split())
        return None if elsewhere or side not in ("", "Left", "Right") else Meaning(stem, family, place, side)
    if plain and plain[-1] in LIPS and (shape := ending(plain[:-1], SHAPE_SPELLINGS)) and shape[0] in ONE_FOR_EACH_LIP:
        return Meaning(*shape, side, LIPS[plain[-1]])
    # L, R and M are sounds here, and not sides.
    return Meaning(*viseme) if (viseme := ending(found, VISEME_SPELLINGS)) else None


def common_ending(names: Collection[str]) -> list[str]:
    """Find the last word that a third of the names share, such as the "Armature" that some exporters add."""
    counts = Counter(found[-1] for name in names if len(found := words(name)) > 1 and found[-1] not in SIDES)
    return [word for word, count in counts.items() if count > max(len(names) / 3, 2)]


def joint_role(name: str, ignored: Collection[str] = ()) -> str | None:
    """Tell what a joint's name means, without the `ignored` words."""
    plain, side = _without_side([word for word in words(name) if word not in ignored])
    if not (joint := _ending(plain, JOINT_SPELLINGS)) or (joint[0] == "jaw" and "upper" in plain):
        return None
    return joint[0] + side


def _without_side(found: list[str]) -> tuple[list[str], str]:
    sides = [SIDES[word] for word in found if word in SIDES]
    plain = [word for word in found if word not in SIDES]
    while len(plain) > 1 and plain[-1] in ENDINGS | MIDDLE:
        plain.pop()
    if plain and not sides and (joined := re.fullmatch("(.+)(left|right)|(left|right)(.+)", plain[-1])):
        plain[-1], sides = joined[1] or joined[4], [SIDES[joined[2] or joined[3]]]
    return plain, "".join(sides)


def _ending(
    found: list[str], spellings: dict[str, tuple[str, int]], ignored: Collection[str] = ()
) -> tuple[str, str, int] | None:
    """Find the longest spelling that the words end with. Return its stem, the words before it, and its rank."""
    for start in range(len(found)):
        if (spelling := "".join(found[start:])) not in ignored and (known := spellings.get(spelling)):
            return known[0], " ".join(found[:start]), known[1]
    return None
