"""The UDP packets of Epic's Live Link Face app, one for each frame."""

import ipaddress
import re
import socket
import struct
import uuid
from datetime import datetime
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import numpy as np

from ..errors import LipwrightError
from ..face.channels import COLUMN
from ..face.puppet import Puppet
from ..formats.livelink import COLUMNS, SWAPPED, TIMECODE_RATE
from . import PORT, SUBJECT
from .frame import Frame

LONGEST_SUBJECT = 255
VERSION = 6

# Unreal's order is the file's, but for the two pairs that the file swaps.
SENT = [COLUMN[SWAPPED.get(channel, channel)] if channel else 0 for channel, _ in COLUMNS.values()]
FACTORS = np.array([factor for _, factor in COLUMNS.values()])


class Address(NamedTuple):
    host: str
    port: int = PORT

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parts = urlsplit(f"//{text.strip()}")
            host, port = parts.hostname or "", PORT if parts.port is None else parts.port
            if not (host and port) or parts.netloc != text.strip() or re.search(r"[@\s]", parts.netloc):
                raise ValueError(text)
            # The system would read a mistyped 192.168.1 as some other machine's address.
            if re.fullmatch(r"[\d.]+", host):
                ipaddress.ip_address(host)
        except ValueError:
            raise LipwrightError(f"'{text}' is not a host such as 192.168.1.20, localhost or stage:{PORT}.") from None
        return cls(host, port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Link:
    """A UDP connection to a Live Link receiver, such as Unreal. Opening it looks up the host, which can be slow.

    Args:
        host: A host name or IP address, optionally with a colon and a port. The default port is 11111.
        subject: The name that the receiver shows for this face, in 1 to 255 printable characters.

    Attributes:
        problem: Why the last packet was not sent, or None.

    Raises:
        LipwrightError: The host is malformed or was not found, or the subject is invalid.
    """

    def __init__(self, host: str, subject: str = SUBJECT) -> None:
        self.address = address = Address.parse(host)
        if not (0 < len(subject) <= LONGEST_SUBJECT and subject.isprintable()):
            raise LipwrightError(f"A subject's name is from 1 to {LONGEST_SUBJECT} printable characters.")
        try:
            found = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise LipwrightError(f"The host '{address.host}' was not found.") from None
        # IPv4 if it has both, since that is what receivers of these packets listen on.
        best = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        self._socket, self._target = socket.socket(best[0], socket.SOCK_DGRAM), best[4]
        self._socket.setblocking(False)
        self.problem: str | None = None
        self._opening = bytes([VERSION]) + _string(str(uuid.uuid4()).upper()) + _string(subject)

    def send(self, puppet: Puppet, frame: Frame) -> None:
        """Send one frame, without waiting.

        A network error sets `problem` and does not raise, since the network may recover before the next frame.

        Args:
            puppet: The character whose curves are sent, from `load_puppet`.
            frame: A frame, such as `Follower.show(time).frame(direction, rate)`.
        """
        values = puppet.curves(*frame.arguments)[0, SENT] * FACTORS
        now = datetime.now()
        frames = (now - now.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds() * TIMECODE_RATE
        body = struct.pack(f">ifiiB{len(values)}f", int(frames), frames % 1, TIMECODE_RATE, 1, len(values), *values)
        try:
            self._socket.sendto(self._opening + body, self._target)
            self.problem = None
        except OSError as error:
            self.problem = f"Nothing can be sent to {self.address} ({error.strerror})."

    def close(self) -> None:
        """Close the socket."""
        self._socket.close()


def _string(text: str) -> bytes:
    return struct.pack(">i", len(text.encode())) + text.encode()
