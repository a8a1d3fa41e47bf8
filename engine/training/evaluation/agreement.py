"""How closely one model's lips follow another's, on held-out voices that were never filmed or transcribed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...audio.recording import Recording, load_recording
from ...face.channels import SHAPES
from ...face.reference import lip_gap
from ...models.performer import Performer
from ...progress import Progress
from ..corpus.sources import Source
from . import measures


def agreement(
    student: Performer, teacher: Performer, sources: Sequence[Source], progress: Progress
) -> Iterator[tuple[str, float]]:
    """Likeness, with the teacher's take in place of the film: for each language, and for acted emotion."""
    found = defaultdict(list)
    for index, source in enumerate(sources):
        progress("Comparing with the teacher", index / len(sources))
        recording = load_recording(source.path)
        mouths = mouth_of(student, recording), mouth_of(teacher, recording)
        group = source.speaker if source.corpus == "voices" else source.corpus
        found[group].append(measures.likeness(*mouths, measures.spoken_span(recording.samples)))
    for group, correlations in sorted(found.items()):
        yield f"follows the teacher, {group}", float(np.mean(correlations))


def mouth_of(performer: Performer, recording: Recording) -> measures.Mouth:
    take = performer.perform(performer.listen(recording))
    return measures.Mouth(take[SHAPES], lip_gap(take[SHAPES]), float(take.rate))
