"""Packing the Blender add-on, whose source is in assets/blender, as an extension's zip."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ..assets import ASSETS
from ..engine.direction import EMOTIONS
from ..engine.formats import PARTS
from ..engine.models.description import DEFAULT_MODEL, styles
from ..engine.system.files import replacing

FILE_NAME = "lipwright-blender.zip"
PROTOCOL = 2
"""The version of the messages between the add-on and `lipwright addon serve`."""
MANIFEST = """schema_version = "1.0.0"
id = "lipwright"
version = "{version}"
name = "Lipwright"
tagline = "Animate a character's face from sound strips"
maintainer = "Lipwright"
type = "add-on"
tags = ["Animation"]
blender_version_min = "4.5.0"
license = ["SPDX:Apache-2.0"]

[permissions]
files = "Runs Lipwright, and saves its projects beside the blend file"
"""


def write_addon(path: Path) -> None:
    """Write the zip, with the command that starts this Lipwright and the choices that the panel offers."""
    about = {
        "protocol": PROTOCOL,
        "command": [sys.executable, *(() if getattr(sys, "frozen", False) else ("-P", "-m", f"{__package__}.cli"))],
        "styles": styles(DEFAULT_MODEL),
        "emotions": list(EMOTIONS),
        "parts": list(PARTS),
    }
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("blender_manifest.toml", MANIFEST.format(version=version("lipwright")))
        archive.writestr("lipwright.json", json.dumps(about, indent=2))
        for source in sorted((ASSETS / "blender").glob("*.py")):
            archive.write(source, source.name)
