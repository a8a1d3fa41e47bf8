"""Name states from the contact sheet of 'lipwright mine'. Writes a copy of the model that has them as styles."""

from argparse import ArgumentParser, Namespace

from ...engine.errors import LipwrightError
from ...engine.jobs.studio import check_folder
from ...engine.models.styles import model_file
from .arguments import add_formant_model, add_output, check_weights_name
from .console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("namings", metavar="NUMBER=NAME[:DESCRIPTION]", nargs="+", help="such as 17=gleeful")
    add_output(parser, "WEIGHTS", "the .safetensors file to write, for use with --model")
    add_formant_model(parser)


def run(arguments: Namespace) -> int:
    output = arguments.output
    check_weights_name(output)
    if output.exists() and output.samefile(model_file(arguments.formant)):
        raise LipwrightError(f"{output} is the model that is being read: give the copy another name.")
    check_folder(output.parent)

    from ...engine.mining.naming import load_formant, name_states

    network = load_formant(arguments.formant)
    name_states(network, arguments.namings)
    network.save(output)
    with Console() as console:
        console.wrote([output])
    return 0
