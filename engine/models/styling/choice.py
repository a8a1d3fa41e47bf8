"""The values that stand for a style: a name, a fitted style or a blend."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...errors import LipwrightError
from .file import FittedStyle, load_style

LARGEST_SHARE = 1e9

Single = str | FittedStyle
"""One of a model's styles by its name, or a fitted one."""


@dataclass(frozen=True)
class Blend:
    parts: tuple[tuple[Single, float], ...]
    """Two or more styles, the largest share first, with shares that sum to 1. `blend` ensures that."""

    def __str__(self) -> str:
        return " + ".join(f"{style} {share:.0%}" for style, share in self.parts)


AnyStyle = Single | Blend


def blend(amounts: Iterable[tuple[AnyStyle, float]]) -> AnyStyle:
    """Blend styles, as in `blend([("natural", 0.7), (load_style("Ann.style"), 0.3)])`.

    Args:
        amounts: Pairs of a style and its share. A style is a name, a loaded style or another blend. Only the
            proportions of the shares matter.

    Returns:
        A value to use wherever a style is accepted. If only one style has a share above 0, it is that style.

    Raises:
        LipwrightError: A share is negative or above a billion, or none is above 0.
    """
    summed: dict[Single, float] = {}
    for style, amount in amounts:
        if not 0 <= amount <= LARGEST_SHARE:
            raise LipwrightError(
                f"A style's share of a blend is 0 or more, up to a billion, but that of {style} is {amount:g}."
            )
        for part, share in shares(style).items():
            summed[part] = summed.get(part, 0) + amount * share
    if not (total := sum(summed.values())):
        raise LipwrightError("A blend needs a style whose share is above 0.")
    # Shares that are already rounded stay as they are, so that a blend equals itself saved and opened.
    total = 1 if abs(total - 1) < 1e-4 else total
    parts = [(part, share) for part, amount in summed.items() if (share := round(amount / total, 6))]
    return Blend(tuple(sorted(parts, key=lambda part: (-part[1], str(part[0]))))) if parts[1:] else parts[0][0]


def shares(style: AnyStyle | None) -> dict[Single, float]:
    """Return the share of each single style in `style`. None, the default style, gives none."""
    return dict(style.parts) if isinstance(style, Blend) else {} if style is None else {style: 1}


def names_in(style: AnyStyle | None) -> list[str]:
    """List the model's own styles that `style` needs."""
    return [part for part in shares(style) if isinstance(part, str)]


def own_in(style: AnyStyle | None) -> list[FittedStyle]:
    return [part for part in shares(style) if isinstance(part, FittedStyle)]


def is_possible(style: AnyStyle | None, names: Collection[str]) -> bool:
    """Tell whether a model whose styles are `names` can generate `style`."""
    return style is not None and all(name in names for name in names_in(style))


def title(style: AnyStyle | None) -> str:
    text = str(style or "")
    return text[:1].upper() + text[1:]


def parse_style(text: str, locate: Callable[[str], Path] = Path) -> AnyStyle:
    """Parse "natural", "cast/Ann.style" or "natural=0.7 + Ann.style=0.3". A part with no share has 1."""

    def single(name: str) -> Single:
        return load_style(locate(name)) if re.search(r"[./\\]", name) else name.lower()

    def part(spelled: str) -> tuple[Single, float]:
        if not spelled:
            raise ValueError("a name, a file, or a blend such as natural=0.7+mine.style=0.3")
        if match := re.fullmatch(r"(.+)[=:]\s*(-?(?:\d*[.,])?\d+)", spelled):
            return single(match[1].rstrip()), float(match[2].replace(",", "."))
        return single(spelled), 1

    # A file's name may have a plus in it too.
    if "." in text and len(text) < 250 and locate(text).is_file():
        return single(text)
    return blend(part(spelled.strip()) for spelled in text.split("+"))
