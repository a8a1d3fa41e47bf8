"""List the speaking styles, the default first: a one-word name, then a description."""

from argparse import ArgumentParser, Namespace

from ...engine.models.description import styles
from .common.arguments import add_setting, chosen_options


def add_arguments(parser: ArgumentParser) -> None:
    add_setting(parser, "model")


def run(arguments: Namespace) -> int:
    known = styles(chosen_options(arguments).model)
    width = max(len(style.name) for style in known)
    for style in known:
        print(f"{style.name:<{width}}  {style.description}")
    return 0
