"""Sending frames in real time. `say` is called once for each network outage."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import count, takewhile
from typing import TYPE_CHECKING

from ..direction import Direction
from ..errors import LipwrightError
from ..face.puppet import Puppet
from ..face.take import Animation
from . import RATE
from .frame import Frame
from .link import Link
from .microphone import Microphone

if TYPE_CHECKING:
    from .follower import Follower

Say = Callable[[str], object]
STALE = 0.05
"""Seconds. A frame that is later than this is dropped, so that a stall does not delay the rest."""


def play(
    link: Link,
    puppet: Puppet,
    take: Animation,
    frames: range,
    rate: Fraction = RATE,
    loop: bool = False,
    seconds: float = math.inf,
    say: Say = print,
) -> None:
    """Send a take in real time, and return when it ends. Frames over 50 ms late are dropped.

    Args:
        link: The destination. It is left open.
        puppet: The character whose curves are sent, from `load_puppet`.
        take: The take to send.
        frames: The frame numbers to send, at `rate`.
        rate: Frames a second.
        loop: Whether to repeat the frames.
        seconds: The longest time to send for.
        say: Called with a message once for each network outage. Sending continues through it.
    """
    numbers = ticks(rate, seconds if loop else min(seconds, float(len(frames) / rate)))
    _send(link, puppet, (Frame(take, frames[number % len(frames)], rate) for number in numbers), say)


def follow(
    link: Link,
    puppet: Puppet,
    microphone: Microphone,
    follower: Follower,
    direction: Direction,
    rate: Fraction = RATE,
    seconds: float = math.inf,
    say: Say = print,
) -> None:
    """Send a live face until the microphone ends or `seconds` have passed, and then close the microphone."""
    from .session import LiveSession  # Imports torch, which playing a take does without.

    session = LiveSession(microphone, follower)
    try:
        due = takewhile(lambda _: not (microphone.ended or session.problem), ticks(rate, seconds))
        _send(link, puppet, (session.now().frame(direction, rate) for _ in due), say)
    finally:
        microphone.close()
        session.wait()
    if session.problem:
        raise LipwrightError(session.problem)


def ticks(rate: Fraction, seconds: float) -> Iterator[int]:
    """Yield each frame number when it is due."""
    start = time.perf_counter()
    for number in takewhile(lambda number: float(number / rate) < seconds, count()):
        early = start + number / rate - time.perf_counter()
        if early > -STALE or float((number + 1) / rate) >= seconds:
            time.sleep(max(early, 0))
            yield number


def _send(link: Link, puppet: Puppet, frames: Iterable[Frame], say: Say) -> None:
    for frame in frames:
        known = link.problem
        link.send(puppet, frame)
        if link.problem and not known:
            say(link.problem)
