"""What tells one head from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    name: str
    targets: dict[str, float]
    """Weights of MakeHuman's modelling targets. A * in a name stands for both l and r."""
    expression: dict[str, float]
    """Shapes that the face wears at rest. They may not move the mouth."""
    skin: str
    lips: str
    iris: str
    hair: str
    garment: str
    size: float = 1.0
    """Of everything but the mouth."""
    freckles: float = 0.0
    seed: int = 0


DESIGNS = (
    Design(
        name="default",
        targets={
            "macrodetails/caucasian-female-young": 0.5,
            "macrodetails/african-female-young": 0.2,
            "macrodetails/asian-female-young": 0.3,
            "head/head-oval": 0.4,
            "head/head-age-decr": 0.3,
            "head/head-scale-horiz-decr": 0.15,
            "chin/chin-bones-decr": 0.3,
            "chin/chin-height-decr": 0.15,
            "chin/chin-width-decr": 0.3,
            "chin/chin-prominent-incr": 0.25,
            "neck/neck-scale-horiz-decr": 0.4,
            "ears/*-ear-flap-decr": 1.0,
            "eyes/*-eye-scale-incr": 0.7,
            "eyes/*-eye-trans-out": 0.15,
            "eyes/*-eye-corner1-up": 0.1,
            "eyes/*-eye-eyefold-down": 0.35,
            "eyes/*-eye-height2-incr": 0.1,
            "forehead/forehead-scale-vert-decr": 0.35,
            "eyes/*-eye-bag-decr": 0.9,
            "cheek/*-cheek-bones-incr": 0.1,
            "cheek/*-cheek-inner-incr": 0.3,
            "cheek/*-cheek-trans-up": 0.3,
            "nose/nose-point-width-decr": 0.2,
            "nose/nose-point-up": 0.1,
            "nose/nose-scale-horiz-decr": 0.3,
            "nose/nose-scale-vert-decr": 0.15,
        },
        expression={"cheekSquint": 0.12},
        skin="#d9a688",
        lips="#bb706a",
        iris="#5f6b45",
        hair="#4a2d1f",
        garment="#2f6168",
        size=1.035,
        freckles=0.6,
    ),
)
