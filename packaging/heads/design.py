"""The parameters of a head."""

from dataclasses import dataclass, field

AZIMUTHS = (0, 22, 38, 50, 62, 70, 79, 85, 96, 110, 121, 142, 180)
"""Degrees round the head from the front, at which a hairline gives its heights. A sideburn lies from 70 to 79."""


@dataclass(frozen=True)
class Curls:
    """Tight curls, faded to the skin at the sides."""

    hairline: tuple[float, ...]
    height: float


@dataclass(frozen=True)
class Sweep:
    """Straight hair, combed from the hairline to one place."""

    hairline: tuple[float, ...]
    toward: tuple[float, float, float]
    """The direction of that place from the middle of the skull."""
    height: float
    bun: float = 0
    """The radius of a bun there, from which a lock escapes before each ear."""


@dataclass(frozen=True)
class Brows:
    hairs: int = 900
    thickness: float = 1.0
    flatness: float = 0.0


@dataclass(frozen=True)
class Beard:
    color: str
    density: float
    length: float
    cheeks: float
    """The density along the jaw, as a share of that round the mouth."""


@dataclass(frozen=True)
class Collar:
    """A band that stands up the neck and folds down again."""

    color: str
    rise: float
    fall: float = 0.04
    """How far it lies out over the shoulders, as a share of the way to the hem."""
    opening: float = 0.0
    """Radians to each side of the throat."""
    points: float = 0.0
    """How much farther it falls at the front."""
    ribs: int = 0


@dataclass(frozen=True)
class HeadDesign:
    name: str
    targets: dict[str, float]
    """Weights of MakeHuman's modelling targets. A * in a name stands for both l and r."""
    expression: dict[str, float]
    """Shapes that are part of the face at rest. They may not move the mouth."""
    skin: str
    lips: str
    iris: str
    hair: str
    garment: str
    lip_targets: dict[str, float] = field(default_factory=dict)
    """The only targets that reach the lips, and even these stop short of where they meet."""
    lip_edge: tuple[float, float] = (0.45, 0.98)
    """Where in the base mesh's mask the lips' colour begins, and where it is full."""
    corner_lift: float = 3.4
    """Both corners rise alike, which makes a resting face friendly and changes neither the gap nor the width."""
    hollow_eyes: bool = False
    lid_rim: str = "#cf8a82"
    inner_iris: str = "#6e4826"
    eye_hair: str | None = None
    """The colour of brows and lashes, if it is not the hair's."""
    hairstyle: Curls | Sweep | None = None
    """None is a bob."""
    brows: Brows = field(default_factory=Brows)
    beard: Beard | None = None
    collar: Collar | None = None
    glasses: str | None = None
    earrings: str | None = None
    size: float = 1.0
    """The scale of everything but the mouth."""
    lashes: float = 1.0
    flush: float = 1.0
    freckles: float = 0.0
    wrinkles: float = 0.0
    light: bool = True
    """Whether its textures give up a little colour detail for half their size."""
    seed: int = 0

    @property
    def dark_hair(self) -> str:
        return self.eye_hair or self.hair
