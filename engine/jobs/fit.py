"""`lipwright fit`, as one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..audio.media import stated_seconds
from ..capture.examples import read_examples
from ..capture.pairing import paired
from ..capture.style import learn_style
from ..errors import LipwrightError
from ..models.styling.file import EXTENSION, LONGEST_MINUTES, FittedStyle, load_style
from ..progress import Progress, silently
from ..system.files import check_folder, is_one_of
from .animate import keyword_options
from .options import MODEL
from .runner import load_performer

if TYPE_CHECKING:
    from ..models.performer import Performer


def fit_style(
    sources: Path | str | Iterable[Path | str],
    output: Path | str,
    *,
    progress: Progress = silently,
    **options: object,
) -> FittedStyle:
    """Fit a speaking style to one speaker's performances, and save it. Half a minute of speech is enough.

    Args:
        sources: Videos, which need the capture extra, or takes together with their recordings.
        output: The .style file to write. Its name becomes the style's name.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        **options: `model`, `encoder` and `device`, as for `animate`.

    Returns:
        The style, which can be used in place of a style's name.

    Raises:
        LipwrightError: A source cannot be used, the sources are too long, or the output is not a .style file.
        TypeError: An option is unknown.
    """
    performer = partial(load_performer, keyword_options("fit_style", options, MODEL))
    return fit_with(performer, sources, output, progress)


def fit_with(
    performer: Callable[[Progress], Performer],
    sources: Path | str | Iterable[Path | str],
    output: Path | str,
    progress: Progress = silently,
) -> FittedStyle:
    """Fit and save a style. `performer` loads the model, which is slow, so it is called after the files are read."""
    output = Path(output)
    pairs = paired([Path(path) for path in ([sources] if isinstance(sources, Path | str) else sources)])
    if output.suffix.lower() != EXTENSION or output.is_dir():
        raise LipwrightError(f"A style goes to a file whose name ends in {EXTENSION}, not to {output}.")
    if is_one_of(output, (path for pair in pairs for path in pair)):
        raise LipwrightError(f"{output} is one of the performances: give the style another name.")
    check_folder(output.parent)
    _check_length(sum(stated_seconds(sound) for _, sound in pairs))
    examples = read_examples(pairs, progress)
    _check_length(sum(float(example.recording.duration) for example in examples))
    learn_style(performer(progress).style_mixer, output.stem, examples, progress).save(output)
    return load_style(output)


def _check_length(seconds: float) -> None:
    if seconds > 60 * LONGEST_MINUTES:
        raise LipwrightError(
            f"A style takes {LONGEST_MINUTES} minutes of performance at most, and half a minute is enough."
        )
