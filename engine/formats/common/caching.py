"""Caching slow results for a character, since a batch exports many lines on the same few characters."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_first_argument(make: Function) -> Function:
    """Remember a function's latest result for as long as its first argument lives. The result must not refer to it."""
    results = WeakKeyDictionary[object, tuple[tuple[Hashable, ...], object]]()

    @wraps(make)
    def kept(owner: object, *choices: Hashable) -> object:
        if (latest := results.get(owner)) is None or latest[0] != choices:
            latest = results[owner] = choices, make(owner, *choices)
        return latest[1]

    return cast(Function, kept)
