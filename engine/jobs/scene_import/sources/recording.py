"""One long recording, divided by its subtitles, or by its pauses and channels."""

import glob
import html
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ....alignment.script import LABEL, NAME, SOUND, speaker_name_predicate, spoken_text
from ....audio import RECORDING_EXTENSIONS
from ....audio.media import recorded_at, stated_seconds
from ....audio.segments import VoiceLevels
from ....errors import LipwrightError
from ....formats.common.spreadsheet import check_size, text_encoding
from ....progress import Progress
from ....project import Project
from ....timing.timecode import DAY
from ...options import Options
from .dialogue import Dialogue, SourceLine, seconds

SUBTITLE_EXTENSIONS = (".srt", ".vtt")
LARGEST_SUBTITLES = 10_000_000
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
"""WebVTT's tag for a speaker."""
BRACKETED_NAME = re.compile(rf"^(?:- *)?\[({NAME})\](:?)(?=\s*[^\s\[\u266a-])", re.MULTILINE)
"""Subtitles for the deaf put a speaker's name in brackets before their words, as they do a sound."""
NOT_SPEAKERS = ("music", "applause", "laughter", "silence", "noise", "singing", "shouting", "crying", "inaudible")


class Cue(NamedTuple):
    start: float
    end: float
    channel: int | None = None
    speaker: str = ""
    text: str = ""


def read_recording(path: Path, subtitles: Path | None, options: Options, progress: Progress) -> Dialogue:
    """Divide a recording by its subtitles, which may be beside it under the same name, or else at its pauses."""
    subtitles = subtitles or _beside(path, path.stem, SUBTITLE_EXTENSIONS)
    length, time = stated_seconds(path), recorded_at(path)
    cues = _from_recording_start(list(_cues(subtitles)), length, time) if subtitles else []
    voices = VoiceLevels.of(path, options.channel, progress)
    if subtitles:
        cues = [cue._replace(channel=voices.loudest(cue.start, cue.end)) for cue in cues]
    else:
        cues = [Cue(*segment) for segment in voices.segments()]
    dialogue = Dialogue(length=seconds(length), is_numbered=True)
    if time:
        dialogue.start_frame = round(time % DAY * (options.export.fps or Project.rate))
    for number, cue in enumerate(cues, 1):
        speaker = cue.speaker or (f"Channel {cue.channel}" if len(voices.channels) > 1 else "")
        trim, own = (seconds(cue.start), seconds(cue.end)), replace(options, channel=cue.channel)
        dialogue.lines.append(SourceLine(f"{path.stem}_{number:03}", path, own, speaker, trim[0], trim, cue.text))
    return dialogue


def _from_recording_start(cues: list[Cue], length: float, time: Fraction | None) -> list[Cue]:
    """Count cues from the recording's start. An editor's may count from midnight, with the picture at 01:00:00."""
    if not cues or not 0 < length < cues[0].start:
        return cues
    start = float(time % DAY) if time and time % DAY <= cues[0].start else cues[0].start // 3600 * 3600
    return [cue._replace(start=cue.start - start, end=cue.end - start) for cue in cues]


def recording_of(subtitles: Path) -> Path:
    """Find the recording that has the subtitles' name, with or without a language as in "scene.en.srt"."""
    for stem in (subtitles.stem, Path(subtitles.stem).stem):
        if found := _beside(subtitles, stem, RECORDING_EXTENSIONS):
            return found
    raise LipwrightError(f"No recording beside {subtitles} has its name: give the recording, and these as subtitles.")


def _beside(path: Path, stem: str, extensions: Collection[str]) -> Path | None:
    found = [other for other in path.parent.glob(f"{glob.escape(stem)}.*") if other.suffix.lower() in extensions]
    found = [other for other in found if other.stem == stem] or found
    if len(found) > 1:
        names = " or ".join(sorted(other.name for other in found))
        raise LipwrightError(f"{path} could go with {names}: name both the recording and its subtitles.")
    return found[0] if found else None


def _cues(path: Path) -> Iterator[Cue]:
    """Yield the spoken cues. One with no name continues the last speaker, and one with several is divided."""
    import pysubs2

    check_size(path, LARGEST_SUBTITLES)
    content = path.read_text(text_encoding(path), "replace")
    form = "vtt" if path.suffix.lower() == ".vtt" else "srt"
    if form == "vtt":  # pysubs2 would take notes and the cues' names for dialogue.
        content = "\n\n".join(re.findall(r"^.*-->.*(?:\n.+)*", content, re.MULTILINE))
    events = sorted(pysubs2.SSAFile.from_string(VOICE.sub(r"\n<v>\1<v>", content), form, keep_html_tags=True))
    texts = [re.sub(r"</?(?!v>)[^<>]*>|</v>", "", event.plaintext) for event in events]
    is_name = speaker_name_predicate(texts)
    labelled = {label[1].lower() for text in texts for label in LABEL.finditer(text) if is_name(label[1])}

    def tagged(label: re.Match[str]) -> str:
        return f"<v>{label[1]}<v>" if is_name(label[1]) else label[0]

    def tagged_if_name(bracketed: re.Match[str]) -> str:
        name = bracketed[1]
        is_sound = not name.istitle() or " " in name or name.lower() in NOT_SPEAKERS or SOUND.search(name)
        return f"<v>{name}<v>" if bracketed[2] or name.lower() in labelled or not is_sound else bracketed[0]

    speaker = ""
    for event, text in zip(events, texts, strict=True):
        text = text if "<v>" in text else BRACKETED_NAME.sub(tagged_if_name, LABEL.sub(tagged, text))
        parts = [speaker, *text.split("<v>")]
        said = [
            (name, " ".join(spoken_text(words).split()).strip("- "))
            for name, words in zip(parts[::2], parts[1::2], strict=False)
        ]
        said = [(html.unescape(name).strip(), words) for name, words in said if re.search(r"\w", words)]
        start = event.start / 1000
        for speaker, words in said:
            end = start + event.duration / 1000 * len(words) / sum(len(words) for _, words in said)
            yield Cue(start, end, None, speaker, words)
            start = end
