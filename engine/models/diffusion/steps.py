"""The limits on sampling steps. They are apart from the sampler, so that options can be checked without torch."""

from ...errors import LipwrightError

FULL_SCHEDULE = 1000
DEFAULT_STEPS = 2


def checked_steps(steps: int | None) -> int:
    if steps is not None and not 1 <= steps <= FULL_SCHEDULE:
        raise LipwrightError(f"Sampling takes from 1 to {FULL_SCHEDULE} steps, not {steps}.")
    return steps or DEFAULT_STEPS
