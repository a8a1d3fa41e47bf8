"""The filmed lines that dubbing and portraits are evaluated on, and the averaging of their figures."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...audio.recording import load_recording
from ...capture.solver import RATE
from ...direction import Direction
from ...errors import LipwrightError
from ...face.take import Take
from ...layers.generation import generate
from ...layers.performance import Performance
from ...models.draw import Draw
from ...models.performer import Performer
from ...progress import Progress
from ..corpus.labels import tracks_of
from ..corpus.sources import SUBJECTS, Source, Split, grid
from ..evaluation.measures import Figures, spoken_span


class FilmedLine(NamedTuple):
    source: Source
    filmed: Take
    generated_take: Performance
    """The model's take of its audio."""
    span: tuple[float, float]
    """The start and end of speech, in seconds."""


def lines_by_face(
    data: Path, split: Split, most: int | None, performer: Performer, work: Path, progress: Progress
) -> dict[str, list[FilmedLine]]:
    """Load a split's lines. The test split has only unseen faces: two of GRID's, and CREMA-D's actor."""
    sources = [source for source in grid(data / "grid") if source.split == split]
    if split == "test":
        sources = [source for source in sources if source.speaker not in SUBJECTS]
        sources += [Source(path, "cremad", path.stem[:4], split) for path in sorted(data.glob("cremad/video/*.flv"))]
    faces: dict[str, list[FilmedLine]] = {source.speaker: [] for source in sources}
    if len(faces) < 2:
        raise LipwrightError(f"{data} is not a data folder: it needs grid/, with two faces or more to measure on.")
    for speaker, lines in faces.items():
        own = [source for source in sources if source.speaker == speaker][:most]
        for source, filmed in tracks_of(own, work, RATE, progress).items():
            recording = load_recording(source.path)
            generated_take = Performance(generate(performer, performer.listen(recording), Draw()), Direction())
            lines.append(FilmedLine(source, filmed, generated_take, spoken_span(recording.samples)))
    return faces


def tallied(clips: Iterable[tuple[str, Figures]], by_face: bool) -> dict[str, float]:
    """Average the clips' figures overall and, optionally, for each face. A figure named "worst" takes the maximum."""
    overall, apart = defaultdict(list), defaultdict(list)
    for face, figures in clips:
        for name, value in figures:
            overall[name].append(value)
            apart[f"{face}: {name}"].append(value)
    gathered = overall | apart if by_face else overall
    return {name: float(max(values) if "worst" in name else np.mean(values)) for name, values in gathered.items()}
