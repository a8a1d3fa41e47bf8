"""Choosing what the face does in a handle, in the Line panel or on the timeline. A side is 0 before and 1 after."""

from fractions import Fraction

from ..engine.project import Line
from ..engine.project.handles import HandleMode

MODE_TITLES: tuple[dict[HandleMode, str], ...] = (
    {"ease": "Ease from rest", "hold": "Hold the first pose", "fade": "Fade in, with no edits"},
    {"ease": "Ease to rest", "hold": "Hold the last pose", "fade": "Fade out, with no edits"},
)
USUAL_HANDLE = Fraction(1, 2)


def with_handle_mode(side: int, mode: HandleMode, line: Line) -> Line:
    """Set one handle's mode. If it has no length yet, give it one, so that the choice shows."""
    modes, lengths = list(line.handle_modes), [line.before, line.after]
    modes[side], lengths[side] = mode, lengths[side] or USUAL_HANDLE
    return line.with_handles(*lengths).with_handle_modes(*modes)
