"""Recording automatic mappings in a project, so that a release that maps differently exports it as before."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import TypeVar

from ..errors import LipwrightError
from ..face.mapping import BY_NAMES, Mapping
from .cast import Speaker
from .media import Media, State
from .project import Project
from .records import is_users

Owner = TypeVar("Owner", Project, Speaker)


def with_mappings(project: Project) -> Project:
    """Give each of the user's characters that has no mapping its automatic one, if its file can be read."""
    speakers = tuple(replace(speaker, mapping=_mapping_of(speaker)) for speaker in project.speakers)
    return replace(project, mapping=_mapping_of(project), speakers=speakers)


def without_stale_mappings(project: Project) -> Project:
    """Drop the recorded mapping of each character whose file has changed, since it would miss any new shapes."""
    state_of = cache(Media.state)  # It reads the whole file, which speakers may share.
    project = _unless_stale(project, state_of)
    speakers = tuple(_unless_stale(speaker, state_of) for speaker in project.speakers)
    # An unchanged project must be the same object, or the window marks it as modified.
    return project if speakers == project.speakers else replace(project, speakers=speakers)


def _unless_stale(owner: Owner, state_of: Callable[[Media], State]) -> Owner:
    is_recorded = owner.mapping and owner.mapping.is_automatic and owner.mapping != BY_NAMES
    if is_recorded and owner.character and state_of(owner.character) == "changed":
        with suppress(OSError):
            return replace(owner, character=Media.of(owner.character.path), mapping=None)
    return owner


def _mapping_of(owner: Project | Speaker) -> Mapping | None:
    if owner.mapping is None and is_users(owner.character):
        with suppress(LipwrightError):
            return _automatic(owner.character)
    return owner.mapping


@lru_cache(maxsize=32)
def _automatic(character: Media) -> Mapping:
    from ..characters import load_character
    from ..face.automap import automatic_mapping

    return replace(automatic_mapping(load_character(character.path)), is_automatic=True)
