"""A face that follows a microphone, and the stream of any face to another program.

microphone ─▶ recorder
    └─▶ session (the clock and the thread) ─▶ follower ─▶ plan ─▶ Performance ─▶ Puppet ─▶ viewport, or link
"""

from fractions import Fraction
from typing import NamedTuple

RATE = Fraction(60)
SUBJECT = "Lipwright"


class StreamProtocol(NamedTuple):
    title: str
    port: int


PROTOCOLS = {"livelink": StreamProtocol("Live Link", 11111), "vmc": StreamProtocol("VMC", 39539)}
DEFAULT_PROTOCOL = "livelink"
