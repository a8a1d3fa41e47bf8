"""Lanes of a speaker's emotions and gaze targets in a scene."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from ...engine.direction.keying import with_emotions_keyed
from ...engine.project import Line, Target
from ..dialogs.point import ask_point
from .drawing import GREEN
from .items import Item, ItemLane
from .keys import LEAD_IN, EmotionLane
from .lane import offer
from .scene_state import ReactionLine, SceneState

REACTION = 1.5
"""The seconds for which a new emotion is held."""
HEAD_SHARES = (0, 0.25, 0.5, 0.75, 1)


class ReactionLane(EmotionLane):
    def key_emotion(self, emotion: str | None, time: float) -> None:
        """Key an emotion that comes and goes, over the selection if `time` is in it. On a key, change only that."""
        if not emotion or self.item_at(time):
            super().key_emotion(emotion, time)
            return
        state, direction = self.state, self.direction
        start, end = state.range_at(time) or (state.snapped(time), state.snapped(time) + REACTION)
        names, reach = (*self.mix, emotion), state.step / 2
        for edge in (max(start - LEAD_IN, 0), end + LEAD_IN):
            held = {name: self.direction.value(name, edge) for name in names}
            direction = with_emotions_keyed(direction, held, edge, reach)
        for key in (start, end):
            direction = with_emotions_keyed(direction, {name: float(name == emotion) for name in names}, key, reach)
        self.direct("react", direction)


class TargetLane(ItemLane):
    """The lane of what a speaker looks at. An item's content is its target, whose own time is not used."""

    title = "Looks at"
    tip = "Each key aims the eyes and the head until the next one. Drag a key to move it."
    noun = "target"
    shape = "diamond"
    color = GREEN
    always = True
    state: SceneState

    @property
    def hint(self) -> str:
        return "Double-click to look at a speaker, the camera or a point"

    def sources(self) -> tuple[object, ...]:
        return self.state.speaker.targets, [speaker.name for speaker in self.state.project.speakers]

    def listed(self) -> Iterable[Item]:
        return (Item(target.time, target.time, self._title(target), target) for target in self.state.speaker.targets)

    def added(self, line: Line, item: Item) -> Line:
        assert isinstance(line, ReactionLine)
        speaker = replace(self.state.speaker, targets=line.targets)
        return replace(line, targets=speaker.with_target(replace(item.content, time=item.start)).targets)

    def removed(self, line: Line, item: Item) -> Line:
        assert isinstance(line, ReactionLine)
        return replace(line, targets=tuple(kept for kept in line.targets if kept.time != item.start))

    def offer_additions(self, menu: QMenu, time: float) -> None:
        time = self.state.snapped(time)
        self._offer_targets(menu, Target(time), lambda target: self.add(Item(time, time, content=target)))

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        self._offer_targets(menu.addMenu("Change to"), item.content, lambda target: self.change(item, content=target))
        shares = menu.addMenu("The head's share of the turn")
        for share in HEAD_SHARES:
            change = partial(self.change, item, content=replace(item.content, head=share))
            offer(shares, f"{share:.0%}", change, share == item.content.head)

    def _offer_targets(self, menu: QMenu, key: Target, choose: Callable[[Target], object]) -> None:
        def choose_point() -> None:
            if point := ask_point(key.point):
                choose(replace(key, kind="point", speaker=None, point=point))

        others = (each.id for each in self.state.project.speakers if each.id != self.state.speaker.id)
        for target in (
            *(replace(key, kind="speaker", speaker=id) for id in others),
            replace(key, kind="camera", speaker=None),
            replace(key, kind="auto", speaker=None),
        ):
            offer(menu, self._title(target), partial(choose, target))
        offer(menu, "A point…", choose_point)

    def _title(self, target: Target) -> str:
        if target.kind == "speaker" and (speaker := self.state.project.speaker(target.speaker)):
            return speaker.name
        if target.kind == "point":
            return "Point {:g}, {:g}, {:g}".format(*target.point)
        return "The camera" if target.kind == "camera" else "Whoever talks"
