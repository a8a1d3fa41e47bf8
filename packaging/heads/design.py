"""What tells one head from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    name: str
    targets: dict[str, float]
    """Weights of MakeHuman's modelling targets. A * in a name stands for both l and r."""
    skin: str
    lips: str
    iris: str
    hair: str
    garment: str
    freckles: float = 0.0
    seed: int = 0


DESIGNS = (
    Design(
        name="default",
        targets={
            "macrodetails/caucasian-female-young": 0.55,
            "macrodetails/african-female-young": 0.2,
            "macrodetails/asian-female-young": 0.25,
            "head/head-oval": 0.4,
            "eyes/*-eye-scale-incr": 0.5,
            "eyes/*-eye-height2-incr": 0.3,
            "eyes/*-eye-bag-decr": 0.5,
            "cheek/*-cheek-bones-incr": 0.3,
            "nose/nose-point-width-decr": 0.3,
            "nose/nose-scale-horiz-decr": 0.2,
        },
        skin="#d9a585",
        lips="#bd6a66",
        iris="#6f7a45",
        hair="#4a2d1e",
        garment="#2f6f73",
        freckles=0.5,
    ),
)
