"""Sending a face over UDP, with one packet for each frame."""

import ipaddress
import re
import socket
from collections.abc import Collection
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from ..errors import LipwrightError
from ..face.puppet import Puppet
from ..formats.common.parts import ALL_PARTS, checked_parts
from . import DEFAULT_PROTOCOL, PROTOCOLS, SUBJECT
from .frame import Frame
from .packets import LiveLinkPackets, VmcPackets

LONGEST_SUBJECT = 255


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, usual_port: int = PROTOCOLS[DEFAULT_PROTOCOL].port) -> Self:
        try:
            parts = urlsplit(f"//{text.strip()}")
            host, port = parts.hostname or "", usual_port if parts.port is None else parts.port
            if not (host and port) or parts.netloc != text.strip() or re.search(r"[@\s]", parts.netloc):
                raise ValueError(text)
            # The system would read a mistyped 192.168.1 as some other machine's address.
            if re.fullmatch(r"[\d.]+", host):
                ipaddress.ip_address(host)
        except ValueError:
            examples = f"192.168.1.20, localhost or stage:{usual_port}"
            raise LipwrightError(f"'{text}' is not a host such as {examples}.") from None
        return cls(host, port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Link:
    """A UDP connection to a Live Link or VMC receiver. Opening it looks up the host, which can be slow.

    Args:
        host: A host name or IP address, optionally with a colon and a port. The default port is 11111 for Live
            Link, and 39539 for VMC.
        subject: The name that a Live Link receiver shows for this face, in 1 to 255 printable characters.
        protocol: "livelink" or "vmc".
        parts: Those of "mouth", "upper", "eyes" and "head" that are animated.

    Attributes:
        problem: Why the last packet was not sent, or None.

    Raises:
        LipwrightError: The host is malformed or was not found, or another argument is invalid.
    """

    def __init__(
        self, host: str, subject: str = SUBJECT, protocol: str = DEFAULT_PROTOCOL, parts: Collection[str] = ALL_PARTS
    ) -> None:
        if protocol not in PROTOCOLS:
            raise LipwrightError(f"There is no protocol called '{protocol}': choose from {', '.join(PROTOCOLS)}.")
        self.address = address = Address.parse(host, PROTOCOLS[protocol].port)
        if not (0 < len(subject) <= LONGEST_SUBJECT and subject.isprintable()):
            raise LipwrightError(f"A subject's name is from 1 to {LONGEST_SUBJECT} printable characters.")
        parts = checked_parts(parts)
        self._packets = VmcPackets(parts) if protocol == "vmc" else LiveLinkPackets(subject, parts)
        try:
            found = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise LipwrightError(f"The host '{address.host}' was not found.") from None
        # IPv4 if it has both, since that is what receivers of these packets listen on.
        best = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        self._socket, self._target = socket.socket(best[0], socket.SOCK_DGRAM), best[4]
        self._socket.setblocking(False)
        self.problem: str | None = None

    def send(self, puppet: Puppet, frame: Frame) -> None:
        """Send one frame, without waiting.

        A network error sets `problem` and does not raise, since the network may recover before the next frame.

        Args:
            puppet: The character whose curves are sent, from `load_puppet`.
            frame: A frame, such as `Follower.show(time).frame(direction, rate)`.
        """
        packet = self._packets.encode(puppet, frame)
        try:
            self._socket.sendto(packet, self._target)
            self.problem = None
        except OSError as error:
            self.problem = f"Nothing can be sent to {self.address} ({error.strerror})."

    def close(self) -> None:
        """Close the socket."""
        self._socket.close()
