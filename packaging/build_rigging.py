"""Write assets/heads/rigging.safetensors: the tracker's landmarks on the default head. Needs the capture extra."""

import numpy as np
from safetensors.numpy import save_file

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.capture.landmarker import landmarker
from lipwright.engine.characters import load_character
from lipwright.engine.rigging.landmarks import FILE, track
from lipwright.engine.rigging.picture import Painter
from lipwright.engine.rigging.template import FRAME, PARTS


def main() -> None:
    painter = Painter([mesh for mesh in load_character(DEFAULT_HEAD).meshes if mesh.name in PARTS])
    with landmarker(most=2) as look:
        save_file({"landmarks": np.ascontiguousarray(track(painter, look, FRAME), np.float32)}, FILE)


if __name__ == "__main__":
    main()
