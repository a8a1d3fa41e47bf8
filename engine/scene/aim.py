"""Turning a speaker's eyes and head to whoever talks, or to a keyed target."""

from bisect import bisect_right

import numpy as np

from ..direction.curve import smoothstep
from ..project import Project, Speaker, Target
from ..project.cast import HEAD_SHARE
from .conversation import Conversation

REACTION = 0.2
"""The seconds after a phrase begins at which the others turn to its speaker."""
WIDEST_HEAD, WIDEST_EYES = np.array([60.0, 35.0]), np.array([30.0, 25.0])
"""The most degrees of yaw and pitch that each turns to a target."""
EYE_TURN, HEAD_TURN = (0.12, 130.0), (0.6, 45.0)
"""The seconds that the smallest turn takes, and the degrees that add a second to that."""
LONGEST_TURN = 4.0


def target_at(speaker: Speaker, time: float) -> Target:
    """Return the key that is in force at a time."""
    index = bisect_right(speaker.targets, time, key=lambda target: target.time)
    return speaker.targets[index - 1] if index else Target(0)


def aim(project: Project, speaker: Speaker, conversation: Conversation, times: np.ndarray) -> np.ndarray:
    """Compute the (2, 2, T) yaw and pitch of the line of sight and of the head, in degrees from the body's front."""
    since = times[0] - LONGEST_TURN
    phrases = conversation.leading_to(since - REACTION, times[-1]) if speaker.listens else []
    turns = [phrase.start + REACTION for phrase in phrases]
    keyed = [target.time for target in speaker.targets]
    changes = sorted({since, *(time for time in turns + keyed if max(since, 0) < time < times[-1])})

    def angles(time: float) -> np.ndarray:
        target = target_at(speaker, time)
        other, share = project.speaker(target.speaker), target.head
        if target.kind == "auto":
            other, share = None, HEAD_SHARE
            if phrases:
                phrase = phrases[max(bisect_right(turns, time) - 1, 0)]
                other = project.speaker(phrase.addressee if phrase.speaker == speaker.id else phrase.speaker)
        point = {"camera": project.camera, "point": target.point}.get(target.kind, (other or speaker).place)
        sight = np.array(speaker.angles_to(point))
        head = np.clip(share * sight, -WIDEST_HEAD, WIDEST_HEAD)
        return np.stack([np.clip(sight, head - WIDEST_EYES, head + WIDEST_EYES), head])

    poses = np.array([angles(max(time, 0)) for time in changes])
    aimed = np.repeat(poses[0][..., None], len(times), axis=2)
    for time, step in zip(changes[1:], np.diff(poses, axis=0), strict=True):
        for curves, turn, (least, speed) in zip(aimed, step, (EYE_TURN, HEAD_TURN), strict=True):
            curves += np.outer(turn, smoothstep((times - time) / (least + np.hypot(*turn) / speed)))
    return aimed
