"""The old name of `WorkQueue`."""

from .work_queue import WorkQueue as Lane

__all__ = ["Lane"]
