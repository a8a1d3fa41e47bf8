"""The Edit menu's commands that copy and paste keys, ranges and poses, within and between lines and speakers."""

from dataclasses import replace
from functools import partial

from ....engine.direction import Direction
from ....engine.direction.clipboard import Clipping, copy_keys, copy_pose, copy_range, paste
from ....engine.direction.controls import HAND_EDITS
from ....widgets.timeline import Timeline
from ..shell import Shell


class Clipboard:
    def __init__(self, shell: Shell, timeline: Timeline) -> None:
        self._shell, self._document, self._canvas = shell, shell.document, timeline.canvas
        self._clipping: Clipping | None = None
        document = self._document
        shell.menus["Edit"].addSeparator()
        self.copy = shell.action(
            "Edit", "&Copy", self._copy, "Ctrl+C", enabled=lambda: document.line or document.in_scene,
            tip="Copy the selected keys, or else the direction in the selection, or else the pose",
        )  # fmt: skip
        self.copy_pose = shell.action(
            "Edit",
            "Copy the p&ose",
            self._copy_pose,
            "Ctrl+Shift+C",
            enabled=lambda: document.variant or document.in_scene,
        )
        self.paste = shell.action(
            "Edit", "&Paste at the playhead", self._paste, "Ctrl+V", enabled=lambda: document.line or document.in_scene,
            tip="If the playhead is in the selection, a pose is held through that",
        )  # fmt: skip

    @property
    def _keyed(self) -> Direction:
        """What the line shows, with its speaker's defaults, or in the scene the speaker's reactions."""
        document = self._document
        if document.in_scene and document.speaker:
            return document.speaker.reactions
        return document.direction.over(document.defaults)

    def _copy(self) -> None:
        document = self._document
        if selected := self._canvas.active.selected():
            self._keep(copy_keys(selected))
        elif span := document.selected:
            self._keep(copy_range(self._keyed, *span))
        else:
            self._copy_pose()

    def _copy_pose(self) -> None:
        if shown := self._document.shown():
            self._keep(copy_pose(shown.take, float(shown.number / shown.rate)))

    def _keep(self, clipping: Clipping) -> None:
        if not (clipping.direction.curves or any(clipping.direction.moments())):
            self._shell.hint("Nothing is directed in the selection, so nothing was copied.")
            return
        self._clipping = clipping
        self._shell.hint(f"Copied the {clipping.kind}.")

    def _paste(self) -> None:
        document, clipping = self._document, self._clipping
        if not clipping:
            self._shell.hint("Copy keys, a selection or a pose first.")
            return
        if document.in_scene:
            self._paste_reaction(clipping)
        elif line := document.line:
            span, shown = document.selected, document.shown()
            holds = clipping.kind == "pose" and span and span[0] - document.half_frame <= document.now <= span[1]
            start, end = span if holds and span else (document.now, None)
            pose_at = (lambda time: copy_pose(shown.take, line.to_line(time))) if shown else None
            pasting = partial(paste, clipping=clipping, time=start, end=end, pose_at=pose_at)
            document.direct(f"paste {clipping.kind}", document.direction.edited_over(document.defaults, pasting))

    def _paste_reaction(self, clipping: Clipping) -> None:
        """Paste only what the scene's lanes show, since nothing else could be edited or removed there."""
        document, copied = self._document, clipping.direction
        curves = {layer: named for layer, named in copied.curves.items() if layer not in HAND_EDITS}
        if not (document.speaker and (curves or copied.gestures)):
            self._shell.hint("The scene takes sliders' keys and gestures. Open a line to paste this.")
            return
        clipping = replace(clipping, direction=Direction(curves, gestures=copied.gestures))
        reactions = paste(document.speaker.reactions, clipping, document.now)
        document.edit_speaker(f"paste {clipping.kind}", replace(document.speaker, reactions=reactions))
