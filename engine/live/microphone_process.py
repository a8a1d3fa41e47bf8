"""PortAudio's input, in a process of its own.

There no busy thread can make it drop sound, it sees devices that were plugged in a moment ago, and a driver that
hangs or aborts takes nothing else with it.

With no argument it answers with a line of JSON that lists the inputs. Given a name and a channel, as JSON, its line
describes the stream. Blocks then follow until the device goes: each is a byte that says whether sound was dropped
before it, and float32 frames.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from ..audio.portaudio import load_sounddevice
from ..errors import LipwrightError

Device = dict[str, Any]

RATE = 48_000
BLOCKS_A_SECOND = 100
BUFFER = 0.03
"""Seconds of latency. With more, ALSA delivers blocks two at a time."""
STALL = 2.5
"""The seconds without audio after which a device counts as disconnected."""


def messages(request: str | None = None) -> Iterator[bytes]:
    try:
        sounddevice = load_sounddevice()
        devices = input_devices(sounddevice)
        if request:
            name, channel = json.loads(request)
            yield from listen(sounddevice, chosen(devices, name), channel)
        else:
            yield line(inputs=[device["name"] for device in devices])
    except LipwrightError as error:
        yield line(problem=str(error))


def input_devices(sounddevice: Any) -> list[Device]:
    """List the inputs, the default first. Windows repeats each for every host API, so only the default API is used."""
    devices = [
        device
        for device in sounddevice.query_devices()
        if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
    ]
    if not devices:
        raise LipwrightError("No microphone was found: plug one in, and check that Lipwright may use it.")
    return sorted(devices, key=lambda device: device["index"] != sounddevice.default.device[0])


def chosen(devices: list[Device], name: str | None) -> Device:
    """Find a device by its whole name, or else by a part that matches no other."""
    if name is None:
        return devices[0]
    alike = [device for device in devices if name.casefold() in device["name"].casefold()]
    if found := [device for device in alike if device["name"] == name or len(alike) == 1]:
        return found[0]
    names = ", ".join(f"'{device['name']}'" for device in alike or devices)
    raise LipwrightError(f"There is {'more than one' if alike else 'no'} input '{name}': choose from {names}.")


def listen(sounddevice: Any, device: Device, channel: int | None) -> Iterator[bytes]:
    most = device["max_input_channels"]
    channels, rate = channel or min(most, 2), RATE
    if channels > most:
        raise LipwrightError(f"The input '{device['name']}' has no channel {channel}: its last is {most}.")
    try:
        sounddevice.check_input_settings(device["index"], channels, samplerate=rate)
    except sounddevice.PortAudioError:
        rate = round(device["default_samplerate"])
    blocks, frames = SimpleQueue[bytes](), rate // BLOCKS_A_SECOND

    def keep(block: Any, frames: int, clock: Any, status: Any) -> None:
        """Queue a copy of the block. PortAudio's callback must not wait, and its buffer is reused afterwards."""
        blocks.put(bytes([status.input_overflow]) + block[:])

    try:
        stream = sounddevice.RawInputStream(rate, frames, device["index"], channels, "float32", BUFFER, callback=keep)
        stream.start()
    except sounddevice.PortAudioError as error:
        problem = f"The input '{device['name']}' cannot be opened, and may be unplugged or in use ({error.args[0]})."
        raise LipwrightError(problem) from None
    yield line(rate=rate, frames=frames, channels=channels)
    with suppress(Empty):
        while True:
            yield blocks.get(timeout=STALL)


def line(**content: object) -> bytes:
    return json.dumps(content).encode() + b"\n"


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    # What a driver prints must not be taken for an answer, or for sound.
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        for message in messages(*sys.argv[1:]):
            pipe.write(message)
            pipe.flush()
    finally:
        os._exit(0)  # Python would stop PortAudio on its way out, which can hang on a device that has gone.


if __name__ == "__main__":
    main()
