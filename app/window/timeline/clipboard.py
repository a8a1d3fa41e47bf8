"""The Edit menu's commands that copy and paste keys, ranges and poses, within a line and between lines."""

from ....engine.direction.clipboard import Clipping, copy_keys, copy_pose, copy_range, paste
from ....widgets.timeline import Timeline
from ..shell import Shell


class Clipboard:
    def __init__(self, shell: Shell, timeline: Timeline) -> None:
        self._shell, self._document, self._canvas = shell, shell.document, timeline.canvas
        self._clipping: Clipping | None = None
        document = self._document
        shell.menus["Edit"].addSeparator()
        self.copy = shell.action(
            "Edit", "&Copy", self._copy, "Ctrl+C", enabled=lambda: document.line,
            tip="Copy the selected keys, or else the direction in the selection, or else the pose",
        )  # fmt: skip
        self.copy_pose = shell.action(
            "Edit", "Copy the p&ose", self._copy_pose, "Ctrl+Shift+C", enabled=lambda: document.variant
        )
        self.paste = shell.action(
            "Edit", "&Paste at the playhead", self._paste, "Ctrl+V", enabled=lambda: document.line,
            tip="If the playhead is in the selection, a pose is held through that",
        )  # fmt: skip

    def _copy(self) -> None:
        document = self._document
        if selected := self._canvas.active.selected():
            self._keep(copy_keys(selected))
        elif span := document.selected:
            self._keep(copy_range(document.direction, *span))
        else:
            self._copy_pose()

    def _copy_pose(self) -> None:
        document = self._document
        if document.line and document.variant:
            animation = document.project.directed(document.line).animation()
            self._keep(copy_pose(animation, float(document.frame / document.rate)))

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
        span = document.selected
        holds = clipping.kind == "pose" and span and span[0] - document.half_frame <= document.now <= span[1]
        start, end = span if holds and span else (document.now, None)
        document.direct(f"paste {clipping.kind}", paste(document.direction, clipping, start, end))
