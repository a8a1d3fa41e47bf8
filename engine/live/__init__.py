"""A face that follows a microphone, and Live Link's stream of any face to another program.

microphone ─▶ recorder
    └─▶ session (the clock and the thread) ─▶ follower ─▶ plan ─▶ Performance ─▶ Puppet ─▶ viewport, or link
"""

from fractions import Fraction

RATE = Fraction(60)
PORT, SUBJECT = 11111, "Lipwright"
