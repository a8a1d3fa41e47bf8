"""Name states from the contact sheet of 'lipwright mine'. Writes a copy of the model that has them as styles."""

from argparse import ArgumentParser, Namespace

from ...engine.models.description import model_file
from .common.arguments import add_output
from .common.console import Console
from .common.training import add_formant_model, check_weights_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("namings", metavar="NUMBER=NAME[:DESCRIPTION]", nargs="+", help="such as 17=gleeful")
    add_output(parser, "WEIGHTS", "the .safetensors file to write, for use with --model")
    add_formant_model(parser)


def run(arguments: Namespace) -> int:
    check_weights_output(output := arguments.output, model_file(arguments.formant))

    from ...engine.models.formant.mining.naming import load_formant, name_states

    network = load_formant(arguments.formant)
    name_states(network, arguments.namings)
    network.save(output)
    with Console() as console:
        console.wrote([output])
    return 0
