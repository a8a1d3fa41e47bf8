"""Running one piece of work on each CPU core.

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
"""More threads would only wait for the GIL."""

_starting = threading.Lock()


def parallel_map(work: Callable[[Piece], Result], pieces: Iterable[Piece], device: torch.device) -> Iterator[Result]:
    """Map in parallel, without gradients. Closing the iterator cancels the pieces that have not begun."""
    if device.type != "cpu":
        return map(torch.no_grad()(work), pieces)
    with _starting:
        usual, urgent = _pools()
    # Live audio is a single piece, and must not queue behind a long line.
    pieces = list(pieces)
    return (urgent if len(pieces) == 1 else usual).map(torch.no_grad()(work), pieces)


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
