"""A project as a scene: each speaker's animation, the mixed sound, the shots and any problems."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ..audio.mix import Mix
from ..audio.soundtrack import Soundtrack
from ..errors import LipwrightError
from ..project import Line, Media, Project
from ..project.line import SHORTEST_TRIM
from ..project.media import FAULTS, State
from .conversation import Conversation
from .performance import SpeakerPerformance
from .shots import CUTS, TWO_SHOT, Shot, shots


class Problem(NamedTuple):
    """A sentence for the user, with the ids of the speaker and the line that it is about."""

    sentence: str
    speaker: str
    line: str | None = None


class Scene:
    """A view of a project as a scene. It is quick to make, so make a new one after each edit.

    Attributes:
        project: The project.
        lines: The lines that have a speaker and a start, in the order of their starts.
        duration: The scene's length in seconds.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        cast = {speaker.id for speaker in project.speakers}
        placed = (line for line in project.lines if line.speaker in cast and line.start is not None)
        self.lines = sorted(placed, key=lambda line: float(line.start or 0))
        ends = (self._end(line) for line in self.lines)
        self.duration = max([project.length, SHORTEST_TRIM, *ends], key=float)
        self._animations: dict[str, SpeakerPerformance] = {}

    def _end(self, line: Line) -> Fraction:
        """Return the second at which a line's sound, its face and any held pose have all ended."""
        end = line.span[1] - line.offset if line.offset < 0 else line.span[1]
        return end + held if (held := self.project.holds(line)[1]) else end

    def lines_of(self, speaker: str) -> list[Line]:
        """List the lines of the speaker with that id, in order."""
        return [line for line in self.lines if line.speaker == speaker]

    def animation(self, speaker: str) -> SpeakerPerformance:
        """Return the whole performance of the speaker with that id, to pose or export in place of a take."""
        if not (found := self.project.speaker(speaker)):
            raise LipwrightError(f"The scene has no speaker with the id '{speaker}'.")
        if speaker not in self._animations:
            lines = self.lines_of(speaker)
            self._animations[speaker] = SpeakerPerformance(
                self.project, found, lines, self._conversation, self.duration
            )
        return self._animations[speaker]

    def sound(self, speaker: str | None = None, without: Collection[Media] = ()) -> Mix:
        """Mix all the voices, or one speaker's, to give to `export`. The files in `without` are left out."""
        return Mix.of(
            Soundtrack(line.audio.path, line.audio.channel, line.span[0] - line.trim_start, *line.trim)
            for line in (self.lines_of(speaker) if speaker else self.lines)
            if line.audio.file not in without
        )

    def shots(self, view: str = CUTS) -> list[Shot]:
        """List who is on camera from each time on. `view` is "cuts", "two-shot" or a speaker's id."""
        if view not in (CUTS, TWO_SHOT) and not self.project.speaker(view):
            raise LipwrightError(f"A view is '{CUTS}', '{TWO_SHOT}' or a speaker's id, not '{view}'.")
        return shots(self.project, self._conversation, view)

    def problems(self, states: Mapping[Media, State] | None = None) -> list[Problem]:
        """List the problems to show to the user. If the files' `states` are not given, read the files to get them."""
        states = {media: media.state() for media in self.project.media} if states is None else states
        return list(self._problems(states))

    def _problems(self, states: Mapping[Media, State]) -> Iterator[Problem]:
        for speaker in self.project.speakers:
            name, id = speaker.name, speaker.id
            if not speaker.character:
                yield Problem(f"{name} has no character, so a built-in head is used.", id)
            elif states.get(speaker.character) == "missing":
                yield Problem(f"{name}'s character, {speaker.character.path.name}, is missing: relink it.", id)
            latest: Line | None = None
            for line in self.lines_of(id):
                if (state := states.get(line.audio.file, "intact")) != "intact":
                    fault = f"{line.audio.path.name} {FAULTS[state]}"
                    yield Problem(f"{fault}, so {name}'s line '{line.name}' is silent: relink it.", id, line.id)
                if not line.variant:
                    yield Problem(f"{name}'s line '{line.name}' has not been animated yet.", id, line.id)
                if latest and (overlap := min(latest.span[1], line.span[1]) - line.span[0]) > SHORTEST_TRIM:
                    both = f"{name}'s lines '{latest.name}' and '{line.name}' overlap by {float(overlap):.2f} s"
                    yield Problem(f"{both}: both are heard, and the face follows the second.", id, line.id)
                latest = line if not latest or line.span[1] > latest.span[1] else latest

    @cached_property
    def _conversation(self) -> Conversation:
        return Conversation(self.lines)
