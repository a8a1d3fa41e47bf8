"""PortAudio's input, in a process of its own.

There no busy thread can make it drop sound, it sees devices that were plugged in a moment ago, and a driver that
hangs or aborts takes nothing else with it. It is given a JSON object as its argument, and answers with a line of JSON.
Blocks follow, each a byte that says whether sound was dropped before it and then float32 frames, until the device goes.
"""

import json
import os
import signal
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from ..errors import LipwrightError

RATE = 48_000
BLOCKS_A_SECOND = 100
BUFFER = 0.03
"""Seconds. Any more, and ALSA hands blocks over two at a time."""
STALL = 2.5
"""Seconds without sound, after which a device is taken to have gone."""


def main(wanted: dict[str, Any]) -> None:
    try:
        import sounddevice
    except OSError:
        raise LipwrightError("A microphone needs PortAudio, which is not installed: see docs/install.md.") from None
    # Windows lists each device once for every one of its audio systems.
    devices = [
        device
        for device in sounddevice.query_devices()
        if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
    ]
    if not devices:
        raise LipwrightError("No microphone was found: plug one in, and check that Lipwright may use it.")
    devices.sort(key=lambda device: device["index"] != sounddevice.default.device[0])
    if not wanted:
        answer(inputs=[device["name"] for device in devices])
        return
    device = chosen(devices, wanted["name"])
    try:
        listen(sounddevice, device, wanted["channel"])
    except sounddevice.PortAudioError as error:
        problem = f"The input '{device['name']}' cannot be opened, and may be unplugged or in use ({error.args[0]})."
        raise LipwrightError(problem) from None


def chosen(devices: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    """By its whole name, or else by a part that no other has."""
    if name is None:
        return devices[0]
    alike = [device for device in devices if name.casefold() in device["name"].casefold()]
    if found := [device for device in alike if device["name"] == name or len(alike) == 1]:
        return found[0]
    names = ", ".join(f"'{device['name']}'" for device in alike or devices)
    raise LipwrightError(f"There is {'more than one' if alike else 'no'} input '{name}': choose from {names}.")


def listen(sounddevice: Any, device: dict[str, Any], channel: int | None) -> None:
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
        """PortAudio's callback must not wait for anything, and its buffer is gone when it returns."""
        blocks.put(bytes([status.input_overflow]) + block[:])

    stream = sounddevice.RawInputStream(rate, frames, device["index"], channels, "float32", BUFFER, callback=keep)
    stream.start()
    answer(rate=rate, frames=frames, channels=channels)
    with suppress(Empty, OSError):
        while True:
            send(blocks.get(timeout=STALL))


def answer(**content: object) -> None:
    send(json.dumps(content).encode() + b"\n")


def send(data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    # What a driver prints must not be taken for an answer, or for sound.
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        main(json.loads(sys.argv[1]))
    except LipwrightError as error:
        answer(problem=str(error))
    finally:
        os._exit(0)  # Closing a device that has gone can hang.
