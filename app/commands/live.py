"""Stream a face as Live Link or VMC: one that follows a microphone, or a recording, a take, a line or a speaker.

Nothing is sent unless --to names a host. Ctrl-C ends it.
"""

import math
from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ...engine.direction import Direction
from ...engine.errors import LipwrightError
from ...engine.jobs.job import Job
from ...engine.jobs.options import Options
from ...engine.jobs.projects import single_job, speaker_job
from ...engine.jobs.runner import JobRunner
from ...engine.live import DEFAULT_PROTOCOL, PROTOCOLS, RATE, SUBJECT
from ...engine.live.link import Link
from ...engine.live.microphone import Microphone, inputs
from ...engine.live.recorder import Recorder
from ...engine.live.stream import follow, play
from .common.arguments import add_groups, add_setting, chosen_options
from .common.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "lipwright live [SOURCE] --to HOST [options]"
    parser.add_argument("source", metavar="SOURCE", nargs="?", type=Path, help="a file (default: the microphone)")
    ports = ", ".join(f"{protocol.port} for {name}" for name, protocol in PROTOCOLS.items())
    parser.add_argument("--to", metavar="HOST[:PORT]", help=f"where to send the face (the usual port: {ports})")
    protocols = f"{' or '.join(PROTOCOLS)} (default: %(default)s)"
    parser.add_argument("--protocol", metavar="NAME", type=str.lower, default=DEFAULT_PROTOCOL, help=protocols)
    parser.add_argument("--subject", metavar="NAME", default=SUBJECT, help="its Live Link name (default: %(default)s)")
    parser.add_argument("--seconds", metavar="N", type=float, default=math.inf, help="stop after this long")
    add_setting(parser, "fps")
    add_setting(parser, "parts")
    group = parser.add_argument_group("from a microphone")
    group.add_argument("--inputs", action="store_true", help="list the input devices, the default first, and exit")
    group.add_argument("--input", metavar="NAME", help="one of those, or a part of its name")
    group.add_argument("--record", metavar="FILE.wav", type=Path, help="also keep the sound, in a new file")
    group = parser.add_argument_group("from a file")
    group.add_argument("--speaker", metavar="NAME", help="a scene's speaker, for the scene's whole length")
    group.add_argument("--loop", action="store_true", help="play it until stopped")
    add_setting(parser, "range")
    add_groups(parser, "performance", "character", "model")


def run(arguments: Namespace) -> int:
    if arguments.inputs:
        print("\n".join(inputs()))
        return 0
    check(arguments)
    options = chosen_options(arguments)
    link = Link(arguments.to, arguments.subject, arguments.protocol, options.export.parts) if arguments.to else None
    with closing(link) if link else nullcontext():
        if arguments.source and link:
            from_file(arguments, options, link)
        else:
            device = options.device if arguments.device else "cpu"
            from_microphone(arguments, replace(options, device=device), link)
    return 0


def check(arguments: Namespace) -> None:
    others = ("input", "record") if arguments.source else ("loop", "range", "line", "speaker", "steps")
    if misplaced := next((name for name in others if getattr(arguments, name)), None):
        raise LipwrightError(f"--{misplaced} is not for {'a file' if arguments.source else 'a microphone'}.")
    if not (arguments.to or arguments.record):
        raise LipwrightError("Nothing is sent until you name a host, as in --to localhost or --to 192.168.1.20.")
    if not arguments.seconds > 0:
        raise LipwrightError(f"--seconds must be more than 0, not {arguments.seconds:g}.")
    if arguments.source and not arguments.source.is_file():
        raise LipwrightError(f"{arguments.source} is not a file.")


def from_file(arguments: Namespace, options: Options, link: Link) -> None:
    # Like a take's file, the stream has no sound, and so can do without a project's missing audio.
    job = Job(arguments.source, Path(), options.updated({"format": "take"}))
    job = speaker_job(job, arguments.speaker) if arguments.speaker else single_job(job)
    rate = options.export.fps or RATE
    with Console() as console:
        runner = JobRunner(announce=console.say)
        runner.check_options(job.options)
        take, _ = runner.perform(job, console)
    frames = options.export.frames(take.duration, rate)
    console.say(f"Streaming {job.source.name} to {link.address}.")
    with suppress(KeyboardInterrupt) if arguments.loop else nullcontext():
        play(link, runner.puppet(job.options), take, frames, rate, arguments.loop, arguments.seconds, console.say)


def from_microphone(arguments: Namespace, options: Options, link: Link | None) -> None:
    if options.auto_emotion:
        raise LipwrightError("--emotion auto needs whole phrases, so it is for a file and not for a microphone.")
    runner, direction = JobRunner(), options.directed(Direction())
    with Console() as console:
        if link:
            runner.check_options(options)
            from ...engine.live.follower import Follower

            follower = Follower(runner.performer(options, console), options.draw)
    recorder = Recorder(arguments.record) if arguments.record else None
    with closing(Microphone(arguments.input, options.channel)) as microphone, suppress(KeyboardInterrupt):
        if recorder:
            microphone.record(recorder)
        microphone.wait_until_open()
        streaming = f"Streaming to {link.address}. " if link else ""
        console.say(streaming + (f"Recording to {recorder.path}. " if recorder else "") + "Ctrl-C stops.")
        if link:
            rate = options.export.fps or RATE
            follow(link, runner.puppet(options), microphone, follower, direction, rate, arguments.seconds, console.say)
        else:
            microphone.wait(arguments.seconds)
    if recorder and recorder.seconds:
        console.say(f"Wrote {recorder.path} ({recorder.seconds:.1f} s). {recorder.flaw}".strip())
    if microphone.problem:
        raise LipwrightError(microphone.problem)
