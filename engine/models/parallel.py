"""Giving each CPU core a piece of its own.

torch shares out every operation among the cores. With networks this small they then mostly wait for each other, and
far longer whenever one of them is busy with something else.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

Piece = TypeVar("Piece")
Result = TypeVar("Result")

MOST_CORES = 8
"""More would only queue for the interpreter."""

_starting = threading.Lock()


def parallel_map(work: Callable[[Piece], Result], pieces: Iterable[Piece], device: torch.device) -> Iterator[Result]:
    """Like `map`, without gradients. Closing the iterator drops the pieces that have not begun."""
    if device.type != "cpu":
        return map(torch.no_grad()(work), pieces)
    with _starting:
        usual, express = _pools()
    # A moment of live sound is a single piece, and must not queue behind an hour of a line.
    pieces = list(pieces)
    return (express if len(pieces) == 1 else usual).map(torch.no_grad()(work), pieces)


@cache
def _pools() -> tuple[ThreadPoolExecutor, ThreadPoolExecutor]:
    threads = torch.get_num_threads()
    pools = _pool(min(threads, MOST_CORES)), _pool(min(threads, MOST_CORES))
    torch.set_num_threads(threads)
    return pools


def _pool(count: int) -> ThreadPoolExecutor:
    pool, started = ThreadPoolExecutor(count, "core"), threading.Barrier(count)

    def keep_to_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's setting when it first asks, and then keeps its own.
        torch.set_num_threads(1)
        started.wait()

    list(pool.map(keep_to_one_core, range(count)))
    return pool
