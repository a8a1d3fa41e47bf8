"""A mapping in plain words."""

from collections.abc import Collection, Sequence

from .channels import MOUTH, SHAPES, VISEMES
from .character import Character
from .check import Finding
from .mapping import Mapping

LONGEST_LIST = 8


def summarise(
    character: Character, mapping: Mapping, turned: Collection[str], findings: Sequence[Finding], calibrated: bool
) -> list[str]:
    """Describe a mapping in sentences.

    `turned` holds the roles whose joints are driven, and `calibrated` says that the lips were found.
    """
    sentences = [_mouth(mapping)] if mapping.has_mouth else []
    sentences += [finding.sentence for finding in findings if finding.result != "works"]
    if calibrated:
        sentences.append("Lip contact is calibrated to this character.")
    if mapping.followers:
        sentences.append(f"Meshes that are made to follow the face: {listed(list(mapping.followers))}.")
    if "head" not in turned and "neck" not in turned:
        sentences.append("No head joint is mapped, so the head stays still.")
    if "eyeLeft" not in turned and "eyeRight" not in turned:
        by_shapes = any(name.startswith("eyeLook") for name in mapping.shapes)
        sentences.append("The eyes turn by their shapes." if by_shapes else "The eyes do not turn.")
    wanted = [*(name for name in SHAPES if name not in MOUTH), *VISEMES[1:]] if mapping.has_visemes else SHAPES
    if unmapped := [name for name in wanted if name not in mapping.channels]:
        sentences.append(f"Channels that move nothing: {listed(unmapped)}.")
    used = {*mapping.shape_names, *(shape.name for shape in character.inbetweens)}
    if unused := [name for name in character.shape_names if name not in used]:
        sentences.append(f"Shapes that nothing drives: {listed(unused)}.")
    return [*sentences, *character.notes]


def _mouth(mapping: Mapping) -> str:
    shapes = sum(name in mapping.shapes for name in MOUTH)
    visemes = sum(name in mapping.shapes for name in VISEMES)
    joints = {joint for name in (*MOUTH, *VISEMES) for joint in mapping.transforms.get(name, ())}
    parts = [
        *([f"{visemes} of {len(VISEMES) - 1} visemes"] if visemes else []),
        *([f"{shapes} of {len(MOUTH)} ARKit mouth shapes"] if shapes else []),
        *(["a jaw joint"] if "jaw" in mapping.joints else []),
        *([f"{len(joints)} face joints"] if joints else []),
    ]
    return f"The mouth moves by {' and '.join(parts)}."


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LONGEST_LIST} more" if len(names) > LONGEST_LIST else ""
    return ", ".join(names[:LONGEST_LIST]) + more
