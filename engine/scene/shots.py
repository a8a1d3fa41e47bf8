"""Who is on camera at each time."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..project import Project
from .conversation import Conversation

CUTS, TWO_SHOT = "cuts", "two-shot"
LEAD = 0.25
"""The seconds by which a cut comes before the voice."""
SHORTEST_SHOT, INTERJECTION = 1.0, 0.6
"""Seconds. A phrase shorter than `INTERJECTION` gets no cut if another speaker is still talking."""


class Shot(NamedTuple):
    start: float
    """Seconds of the scene. It lasts until the next shot."""
    speakers: tuple[str, ...]
    """The ids of one or two speakers, from left to right."""


def shots(project: Project, conversation: Conversation, view: str) -> list[Shot]:
    """List the shots of `CUTS`, of `TWO_SHOT`, or of the one speaker whose id is `view`."""
    if project.speaker(view):
        return [Shot(0, (view,))]
    cast = [speaker.id for speaker in project.speakers]
    in_order = cache(partial(_left_to_right, project))
    found: list[Shot] = []
    talking_until = 0.0
    for phrase in conversation.phrases:
        is_aside = phrase.end - phrase.start < INTERJECTION and phrase.end < talking_until
        talking_until = max(talking_until, phrase.end)
        other = phrase.addressee or next((id for id in cast if id != phrase.speaker), phrase.speaker)
        shown = in_order(phrase.speaker, other if view == TWO_SHOT else phrase.speaker)
        start = max(phrase.start - LEAD, found[-1].start + SHORTEST_SHOT) if found else 0
        if not found or (shown != found[-1].speakers and not is_aside and start < phrase.end):
            found.append(Shot(start, shown))
    return found or [Shot(0, tuple(cast)[: 2 if view == TWO_SHOT else 1])]


def _left_to_right(project: Project, *ids: str) -> tuple[str, ...]:
    """Order one or two speakers as the camera sees them once it has turned to them. They may stand behind it."""
    pair = sorted((speaker for speaker in project.speakers if speaker.id in ids), key=lambda speaker: speaker.place[0])
    (x1, _, z1), (x2, _, z2) = (np.subtract(speaker.place, project.camera) for speaker in (pair[0], pair[-1]))
    return tuple(speaker.id for speaker in (pair if x1 * z2 - z1 * x2 > -1e-9 else reversed(pair)))


def shot_at(shots: Sequence[Shot], time: float) -> Shot:
    return shots[max(bisect_right(shots, time, key=lambda shot: shot.start) - 1, 0)]
