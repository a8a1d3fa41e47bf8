"""The figures of takes that a transcript steers: with the right text, with a wrong one, and with Whisper's."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...alignment.recognition import WHISPER, Recogniser
from ...alignment.steering import corrected
from ...alignment.words import Alignment, align, split_words
from ...audio.recording import Recording
from ...errors import LipwrightError
from ...face.take import Take
from ...models.performer import Performer
from ...models.speech import Speech
from ...progress import Progress
from ...system.files import replacing
from ...system.log import LOG
from ..corpus.phones import Phone
from . import measures, probes
from .measures import Figures, MouthCurves
from .references import FilmedClip

CHANGED_EVERY = 6
"""A text with changed words has one in this many replaced."""


class Utterance(NamedTuple):
    text: str
    recording: Recording
    speech: Speech
    phones: Sequence[Phone]


class TranscriptEvaluator(NamedTuple):
    performer: Performer
    mouth: Callable[[Take, Sequence[Phone]], MouthCurves]
    progress: Progress

    def figures(self, read: Sequence[Utterance], acted: Sequence[Utterance], accented: Sequence[Utterance]) -> Figures:
        kinds = {
            "": read,
            " in noise at 10 dB": self.in_noise(read),
            " with an accent": accented,
            " in acted emotion": acted,
        }
        for condition, lines in kinds.items():
            if lines:
                yield from ((name + condition, value) for name, value in self.with_each_text(lines))

    def in_noise(self, lines: Sequence[Utterance]) -> list[Utterance]:
        degrade = probes.degradations((), np.random.default_rng(0))["in noise at 10 dB"]
        noisy = (replace(x.recording, samples=degrade(x.recording.samples).astype(np.float32)) for x in lines)
        return [line._replace(speech=self.performer.listen(each)) for line, each in zip(lines, noisy, strict=True)]

    def with_each_text(self, lines: Sequence[Utterance]) -> Figures:
        """Measure lines with their own text, with the next different one, and with some of their words replaced."""
        right = [line.text for line in lines]
        others = [next((it for it in right[n:] + right if it != text), "") for n, text in enumerate(right)]
        changed, places = zip(*_changed(right), strict=True)
        for kind, texts in {"text": right, "another line's text": others, "changed words": changed}.items():
            mouths, alignments = self._steered(lines, texts)
            yield f"closed with {kind}", measures.closed(mouths)
            yield f"wrongly closed with {kind}", measures.wrongly_closed(mouths)
            if texts is changed:
                words = [each.words[n] for each, at in zip(alignments, places, strict=True) for n in at]
            else:
                words = [word for each in alignments for word in each.words]
                yield f"lines flagged with {kind}", float(np.mean([each.is_mismatch for each in alignments]))
            yield f"words flagged with {kind}", float(np.mean([not word.sure for word in words]))
            if texts is right:
                yield f"open with {kind}", measures.opened(mouths)

    def on_film(self, film: Sequence[FilmedClip], work: Path) -> Figures:
        """Measure the correlation with film, given Whisper's transcripts of it. They are cached in `work`."""
        recogniser = cache(partial(Recogniser, self.progress))

        def recognised(recording: Recording) -> str:
            kept = work / "transcripts" / WHISPER.revision / hashlib.sha256(recording.samples.tobytes()).hexdigest()
            if not kept.exists():
                with replacing(kept) as draft:
                    draft.write_text(recogniser().transcribe(recording.samples, self.progress), "utf-8")
            return kept.read_text("utf-8")

        try:
            texts = [recognised(clip.recording) for clip in film]
        except LipwrightError as error:
            LOG.warning(f"Film is not measured with transcripts. {error}")
            return
        lines = [Utterance("", clip.recording, self.performer.listen(clip.recording), ()) for clip in film]
        mouths, alignments = self._steered(lines, texts)
        if scores := [measures.film(mouth, *clip) for mouth, clip in zip(mouths, film, strict=True)]:
            yield "film with Whisper's text", float(np.mean(scores))
            yield "film clips flagged with Whisper's text", float(np.mean([it.is_mismatch for it in alignments]))

    def _steered(self, lines: Sequence[Utterance], texts: Sequence[str]) -> tuple[list[MouthCurves], list[Alignment]]:
        mouths: list[MouthCurves] = []
        alignments = [align(text, line.speech.phones) for line, text in zip(lines, texts, strict=True)]
        for line, alignment in zip(lines, alignments, strict=True):
            self.progress("Measuring with transcripts", len(mouths) / len(lines))
            mouths.append(self.mouth(self.performer.perform(corrected(line.speech, alignment)), line.phones))
        return mouths, alignments


def _changed(texts: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each text with some words replaced by other words of the texts, and the places of those."""
    random, vocabulary = np.random.default_rng(0), [word for text in texts for word in split_words(text)]
    for words in map(split_words, texts):
        places = random.choice(len(words), max(len(words) // CHANGED_EVERY, 1), replace=False)
        for place in places:
            words[place] = random.choice([word for word in vocabulary if word != words[place]])
        yield " ".join(words), places
