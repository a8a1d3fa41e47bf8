"""Extracting the spoken words from a script or from subtitles."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable

TIME = r"\d{1,3}(?::\d\d){1,2}[.,]\d{1,3}"
CUE_TIMES = rf"(?:[\d:.,]+ *--> *[\d:.,]+.*|{TIME},{TIME}$)"
"""A subtitle's times, in SRT, WebVTT or SBV."""
CUE = re.compile(rf"(?:\A.+\n|^\d+\n)?^{CUE_TIMES}", re.MULTILINE)
"""In a paragraph, the times with the name or number above them."""
WEBVTT_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")

BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\uff08[^\uff08\uff09]*\uff09|\{[^{}]*\}|<[^<>\n]*>")
STARRED = re.compile(r"(?<![*\w])\*([^*\s][^*]{0,200})\*(?![*\w])")
SOUND = re.compile(
    r"\b(?:sigh|laugh|chuckl|giggl|cough|gasp|groan|grunt|sniff|sob|scoff|snort|yawn|gulp|pant|whisper|shrug|nod|paus"
    r"|inhal|exhal|smil|grin)(?:e|s|es|ing)?\b|^(?:beat|clears throat)$",
    re.IGNORECASE,
)
SENTENCE_END = '.!?:\u2026"\u201d'
NAME = r"(?:(?i:mrs?|ms|dr|sgt|lt|capt|prof)\. )?[^\W\d_][\w'\u2019-]{0,30}(?: [\w'\u2019#-]{1,30}){0,3}"
EXTENSION = r"(?:(?:\([^()\n]{1,30}\)|\[[^\[\]\n]{1,30}\]) *)*"
"""What a screenplay adds to a name, such as (V.O.)."""
LABEL = re.compile(rf"(?:^(?:[->\u2013\u2014]+ *)?|(?<=[.!?] ))({NAME}) *{EXTENSION}(?::(?!\S)|\uff1a)", re.MULTILINE)
NOT_NAMES = frozenset(
    "answer attention caution example important listen look note problem question remember rule warning".split()  # noqa: SIM905
)
"""Words that often come before a colon in a sentence."""
CHARACTER_CUE = re.compile(rf"{NAME}\n+(.+)")
"""A screenplay names the speaker on a line of its own, above the speech."""


def spoken_text(text: str) -> str:
    """Take out the stage directions, the speakers' names, and all of a subtitle file but its dialogue."""
    lines = unicodedata.normalize("NFC", text).removeprefix("\ufeff").splitlines()
    paragraphs = re.split(r"\n{2,}", "\n".join(line.strip() for line in lines).strip())
    if any(CUE.search(paragraph) for paragraph in paragraphs):
        cues = (paragraph for paragraph in paragraphs if CUE.search(paragraph) or not WEBVTT_BLOCK.match(paragraph))
        paragraphs = [CUE.sub("", cue) for cue in cues]
    paragraphs = [_without_character_cue(_without_directions(paragraph)) for paragraph in paragraphs]
    return _without_labels(html.unescape("\n".join(paragraphs)))


def _without_directions(paragraph: str) -> str:
    plain = STARRED.sub(_emphasised, BRACKETED.sub(" ", paragraph))
    return "\n".join(" ".join(line.split()) for line in plain.split("\n"))


def _emphasised(starred: re.Match[str]) -> str:
    """Keep words in asterisks that are part of a sentence, as in "I *really* do", unless they name a sound."""
    text, start, end = starred.string, starred.start(), starred.end()
    before, after = text[max(start - 3, 0) : start].rstrip(" ")[-1:], text[end : end + 3].lstrip(" ")[:1]
    stands_alone = before in f"{SENTENCE_END}\n" and not (after.islower() or (after and after in ",.!?"))
    return " " if stands_alone or SOUND.search(starred[1]) else starred[1]


def _without_character_cue(paragraph: str) -> str:
    cue = CHARACTER_CUE.match(paragraph)
    if cue and paragraph[: cue.start(1)].isupper() and not cue[1].isupper() and not cue[1][0].islower():
        return paragraph[cue.start(1) :]
    return paragraph


def _without_labels(text: str) -> str:
    is_name = speaker_name_predicate([text])
    return LABEL.sub(lambda label: " " if is_name(label[1]) else label[0], text)


def speaker_name_predicate(texts: Iterable[str]) -> Callable[[str], bool]:
    """Return a predicate for labels that name a speaker. "GUARD:" does, and "Guard:" if the texts have several."""

    def may_be_name(label: str) -> bool:
        return label.istitle() and label.lower() not in NOT_NAMES

    labels = [label[1] for text in texts for label in LABEL.finditer(text)]
    is_dialogue = sum(map(may_be_name, labels)) > 1
    return lambda label: label.isupper() or (is_dialogue and may_be_name(label))
