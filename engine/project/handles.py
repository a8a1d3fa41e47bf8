"""What the face does in the time before and after a line."""

from typing import Literal

HandleMode = Literal["ease", "hold", "fade"]
"""With "ease" the face goes to rest, and with "hold" it keeps its pose. Keys, gestures and blinks play in both.

With "fade" it goes to rest, and they do not play. Handles from before version 4 of the project format have that mode.
"""
LONGEST_HANDLE = 60
"""The longest handle or offset, in seconds."""
