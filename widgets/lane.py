"""The kind of thread on which the window does everything slow."""

from concurrent.futures import ThreadPoolExecutor, wait


class Lane(ThreadPoolExecutor):
    """One thread, which takes its calls in order."""

    def __init__(self, name: str) -> None:
        super().__init__(1, name)

    def finished(self, timeout: float) -> bool:
        """Wait for the calls made so far. False if they outlast `timeout` seconds."""
        return not wait([self.submit(lambda: None)], timeout).not_done
