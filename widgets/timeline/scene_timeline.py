"""The timeline of a scene: a track for each speaker, and under them the current speaker's reactions."""

from .events import GestureLane
from .keys import KeyLane
from .reactions import ReactionLane, TargetLane
from .scene_state import SceneState
from .timeline import FACE_GROUPS, LaneView
from .tracks import TrackLane


class SceneTimeline(LaneView):
    def __init__(self) -> None:
        super().__init__()
        requests = self.requests
        self.tracks, self.emotions = TrackLane(requests), ReactionLane(requests)
        self.gestures, self.targets = GestureLane(requests), TargetLane(requests)
        others = KeyLane(requests, "Other keys", "head", "gaze", *FACE_GROUPS)
        others.tip = "Drag a key to move it. Double-click an empty place to add a key there."
        self.stack([self.tracks, self.emotions, self.gestures, self.targets, others])

    def show_state(self, state: SceneState | None) -> None:
        if state:
            self.tracks.make_room(len(state.project.speakers))
        self.canvas.show_state(state)
