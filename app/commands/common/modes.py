"""Modes of a command that does one of several things, each with its own options."""

import textwrap
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ....engine.errors import LipwrightError


class Mode(NamedTuple):
    name: str
    chosen_by: str
    options: str
    """The options that have an effect, as typed. An option that no mode lists applies to all."""
    run: Callable[..., Any]


def describe_modes(parser: ArgumentParser, title: str, modes: Sequence[Mode]) -> None:
    """List the modes at the top of the help."""
    lines = [parser.description or "", "", f"{title}, and the options of each:"]
    for mode in modes:
        lines.append(f"  {mode.name} ({mode.chosen_by})")
        lines += textwrap.wrap(
            mode.options, 78, initial_indent=" " * 6, subsequent_indent=" " * 6, break_on_hyphens=False
        )
    parser.description, parser.formatter_class = "\n".join(lines), RawDescriptionHelpFormatter


def check_options(arguments: Namespace, chosen: Mode, modes: Sequence[Mode]) -> None:
    """Refuse options that the chosen mode would ignore. An omitted option must be None, or False for a switch."""
    for name, value in vars(arguments).items():
        option = f"--{name.replace('_', '-')}"
        takers = [mode.name for mode in modes if option in mode.options.split()]
        if value is not None and value is not False and takers and chosen.name not in takers:
            raise LipwrightError(f"{option} is not for {chosen.name}, but for {' or '.join(takers)}.")
