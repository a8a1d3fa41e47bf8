"""Say how a character will be driven, and check on its own mesh that its lips open, close and round and its lids shut.

The exit status is 1 if it cannot visibly speak.
"""

from argparse import ArgumentParser, Namespace

from ...engine.characters import mapped_puppet, require_speech
from .common.arguments import add_setting, chosen_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rig", metavar="CHARACTER", help="a GLB, glTF, VRM or FBX file, OBJ shapes, or a built-in head")
    add_setting(parser, "mapping")


def run(arguments: Namespace) -> int:
    puppet = mapped_puppet(arguments.rig, chosen_options(arguments).mapping)
    for finding in puppet.findings:
        print(f"{finding.action:<5}  {finding.result:<7}  {finding.sentence}")
    print("", *puppet.account(with_findings=False), sep="\n")
    require_speech(puppet)
    return 0
