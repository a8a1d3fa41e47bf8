"""Which sound goes with which take or video."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..audio.decode import channel_count
from ..audio.media import open_media, picture_start
from ..errors import LipwrightError
from ..formats import is_take
from ..system.files import check_exist

Pair = tuple[Path, Path]
"""The file with the motion, and the one with its sound, which may be the same."""


def performance_name(path: Path) -> str:
    """Return the name that a capture's files share, without Live Link Face's _cal or _raw."""
    return re.sub(r"(?<=.)_(cal|raw)$", "", path.stem)


def paired(paths: Sequence[Path]) -> list[Pair]:
    """Pair each take or video with its audio: a file of the same name, the only other file given, or else its own."""
    if not paths:
        raise LipwrightError("Give a video, or a take with its recording.")
    check_exist(*paths)
    takes = [path for path in dict.fromkeys(paths) if is_take(path)]
    media = [path for path in dict.fromkeys(paths) if not is_take(path)]
    if len(takes) == len(media) == 1:
        return [(takes[0], media[0])]
    sounds = [path for path in media if not _has_picture(path)]
    videos = [path for path in media if path not in sounds]
    if not takes and len(videos) == len(sounds) == 1:
        return [(videos[0], sounds[0])]
    pairs = [(take, _sound_of(take, [*sounds, *videos], sorted(take.parent.iterdir()))) for take in takes]
    used = {sound for _, sound in pairs}
    pairs += [(video, _sound_of(video, sounds, [video])) for video in videos if video not in used]
    if spare := next((path for path in sounds if all(path != sound for _, sound in pairs)), None):
        raise LipwrightError(f"{spare} is sound alone: give a take or a video of the same name with it.")
    return pairs


def _sound_of(path: Path, given: Sequence[Path], at_hand: Sequence[Path]) -> Path:
    stems = {path.stem, performance_name(path)}
    candidates = [*sorted(given, key=lambda other: other.parent != path.parent), *at_hand]
    namesakes = [other for other in candidates if other.stem in stems and not is_take(other)]
    if sound := next(filter(_has_sound, namesakes), None):
        return sound
    raise LipwrightError(f"{path} has no sound: give its recording too, or put that beside it under the same name.")


def _has_sound(path: Path) -> bool:
    try:
        return channel_count(path) > 0
    except LipwrightError:
        return False


def _has_picture(path: Path) -> bool:
    with open_media(path) as container:
        return picture_start(container) is not None
