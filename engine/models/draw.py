"""What decides a sample, besides the speech."""

from dataclasses import dataclass

from .styling.choice import AnyStyle

BOLDEST = 3.0


@dataclass(frozen=True)
class Draw:
    style: AnyStyle | None = None
    seed: int = 0
    steps: int | None = None
    variation: float = 1.0
    """0 is the model's likeliest performance, 1 a sample as it comes, and more, up to `BOLDEST`, exaggerates it."""
