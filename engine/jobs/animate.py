"""`lipwright animate`, as one function."""

from pathlib import Path

from ..progress import Progress, silently
from .job import Job
from .options import SETTINGS, Options
from .studio import Studio


def animate(source: Path | str, output: Path | str, *, progress: Progress = silently, **options: object) -> list[Path]:
    """Animate a recording or a take, and return the files that were written.

    The options are the command's: `fps=29.97`, `range="1:4"`, `with_audio=True`. Each call loads the model.
    """
    texts = {name.replace("_", "-"): str(value) for name, value in options.items() if value is not None}
    if unknown := texts.keys() - SETTINGS.keys():
        raise TypeError(f"animate() has no option '{min(unknown)}': choose from {', '.join(SETTINGS)}")
    return Studio().run(Job(Path(source), Path(output), Options().updated(texts)), progress)
