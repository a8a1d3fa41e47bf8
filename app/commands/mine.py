"""Test which of the formant model's emotional states could serve as styles. A state is a vector that the model learned
in training, and that sets the face's expression. It is dropped if its mouth never closes, never opens, or jitters on
AUDIO. Prints the result for each, and writes a heat map and a contact sheet for 'lipwright name'.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...engine.errors import LipwrightError
from ...engine.jobs.runner import JobRunner
from ...engine.system.files import check_folder, replacing
from .common.arguments import add_groups, add_output, chosen_options
from .common.console import Console
from .common.training import add_formant_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="speech that the model was not trained on")
    add_output(parser, "FOLDER", "where to write heat-map.png and contact-sheet.png")
    add_formant_model(parser)
    add_groups(parser, "character")


def run(arguments: Namespace) -> int:
    files = [arguments.output / name for name in ("heat-map.png", "contact-sheet.png")]
    if arguments.audio.resolve() in [path.resolve() for path in files]:
        raise LipwrightError(f"{arguments.audio} is the input: choose another folder for the pictures.")
    check_folder(arguments.output)
    puppet = JobRunner().puppet(chosen_options(arguments))

    from ...engine.models.formant.mining.naming import load_formant
    from ...engine.models.formant.mining.pictures import contact_sheet, heat_map
    from ...engine.models.formant.mining.screening import mine

    with Console() as console:
        findings = mine(load_formant(arguments.formant), arguments.audio, console)
        for path, picture in zip(files, (heat_map(findings), contact_sheet(findings, puppet, console)), strict=True):
            with replacing(path) as draft:
                picture.save(draft)
        console.say(f"Kept {len(findings.kept)} of {len(findings.verdicts)} states. Wrote {files[0]} and {files[1]}")
    for number, verdict in enumerate(findings.verdicts):
        print(f"{number:>3}  {verdict}")
    return 0
