"""The layers, in their order."""

from ..chance import Chance
from ..face.take import Take
from .consonants import shape_consonants
from .eyes import blink, gaze
from .head import move_brows, move_head
from .prosody import Prosody


def bring_to_life(take: Take, chance: Chance) -> Take:
    prosody = Prosody.of(take)
    take = shape_consonants(take)
    for layer in (move_head, move_brows, gaze, blink):
        take = layer(take, prosody, chance)
    return take
