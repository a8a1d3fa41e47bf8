"""The add-on's operators, and its panel in the sidebars of the 3D viewport and the sequencer."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

import textwrap

import bpy
from bpy.types import Context, Event, Operator, Panel

from .child import ABOUT, UserError
from .rig import character_of
from .session import EDITABLE_MODES, SESSION
from .strips import lines_of

LETTER_WIDTH, MARGIN = 6.5, 60
"""Pixels, for wrapping sentences, which a label does not do."""


def selected_sounds(context: Context) -> list[bpy.types.SoundStrip]:
    editor = context.scene.sequence_editor
    sounds = [strip for strip in editor.strips_all if strip.type == "SOUND"] if editor else []
    return [strip for strip in sounds if strip.select or ((meta := strip.parent_meta()) and meta.select)]


def _line(context: Context, name: str) -> tuple[bpy.types.Object, bpy.types.Action]:
    """Return the active character, and the action of its line of that name."""
    if character := character_of(context.view_layer.objects.active):
        for action in lines_of(character):
            if action.name == name:
                return character, action
    raise UserError(f"The active character has no line called '{name}'.")


class _Request:
    """An operator that asks Lipwright. From a button it returns at once, and from a script it waits."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not SESSION.job and context.mode in EDITABLE_MODES

    def start(self, context: Context) -> None:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._run(context, wait=False)

    def execute(self, context: Context) -> set[str]:
        return self._run(context, wait=True)

    def _run(self: Operator, context: Context, wait: bool) -> set[str]:
        SESSION.clear_messages()
        try:
            self.start(context)
            if wait and SESSION.receive(wait=True):
                bpy.ops.ed.undo_push(message="Lipwright")
        except (UserError, OSError) as error:
            SESSION.error = str(error)
            self.report({"ERROR"}, SESSION.error)
            return {"CANCELLED"}
        return {"FINISHED"}


class Animate(_Request, Operator):
    """Animate the active character's face from the selected sound strips"""

    bl_idname, bl_label = "lipwright.animate", "Animate"

    def start(self, context: Context) -> None:
        character, sounds = character_of(context.view_layer.objects.active), selected_sounds(context)
        if not (character and sounds):
            raise UserError("Select a character, and one or more sound strips in the Video Sequencer.")
        SESSION.animate(character, sounds)


class Load(_Request, Operator):
    """Give the active character a speaker's whole performance and voice, from the scene's first frame"""

    bl_idname, bl_label = "lipwright.load", "Load Speaker"

    def start(self, context: Context) -> None:
        if not ((character := character_of(context.view_layer.objects.active)) and context.scene.lipwright.project):
            raise UserError("Select a character, and choose the project of a Lipwright scene.")
        SESSION.load(character)


class Reload(_Request, Operator):
    """Read this line from its project again, at the scene's frame rate"""

    bl_idname, bl_label = "lipwright.reload", "Reload"
    action: bpy.props.StringProperty(options={"HIDDEN"})

    def start(self, context: Context) -> None:
        SESSION.reload(*_line(context, self.action))


class Edit(_Request, Operator):
    """Open this line in Lipwright's window. Saving there updates its strips"""

    bl_idname, bl_label = "lipwright.edit", "Edit in Lipwright"
    action: bpy.props.StringProperty(options={"HIDDEN"})

    def start(self, context: Context) -> None:
        SESSION.edit(*_line(context, self.action))


class Cancel(Operator):
    """Stop Lipwright, and leave the scene as it is"""

    bl_idname, bl_label = "lipwright.cancel", "Cancel"

    def execute(self, context: Context) -> set[str]:
        SESSION.cancel()
        return {"FINISHED"}


class _Sidebar:
    bl_label, bl_category, bl_region_type = "Lipwright", "Lipwright", "UI"

    def draw(self: Panel, context: Context) -> None:
        layout, settings = self.layout, context.scene.lipwright
        character, sounds = character_of(context.view_layer.objects.active), selected_sounds(context)
        layout.label(text=character.name if character else "Select a character", icon="USER")
        layout.label(text=", ".join(sound.name for sound in sounds) or "Select sound strips", icon="SOUND")
        layout.prop(settings, "style")
        header, body = layout.panel("lipwright_emotions")
        header.label(text="Emotions")
        if body:
            body.prop(settings, "detect")
            sliders = body.column(align=True)
            for name in ABOUT["emotions"]:
                sliders.prop(settings.emotions, name)
        header, body = layout.panel("lipwright_options", default_closed=True)
        header.label(text="Options")
        if body:
            body.row().prop(settings, "parts")
            for name in ("key_type", "seed", "style_file", "mapping"):
                body.prop(settings, name)
        row = layout.row(align=True)
        row.scale_y = 1.4
        if SESSION.job:
            row.progress(text=SESSION.job.task, factor=SESSION.job.done)
            row.operator(Cancel.bl_idname, text="", icon="CANCEL")
        else:
            row.operator(Animate.bl_idname, icon="PLAY")
        header, body = layout.panel("lipwright_scene", default_closed=True)
        header.label(text="From a Lipwright Scene")
        if body:
            body.prop(settings, "project")
            body.prop(settings, "speaker", placeholder=character.name if character else "")
            body.operator(Load.bl_idname, icon="IMPORT")
        for sentence in filter(None, (SESSION.error, *SESSION.notes)):
            _draw_sentence(layout, context, sentence)
        for action in lines_of(character) if character else ():
            layout.label(text=action.name, icon="NLA")
            row = layout.row(align=True)
            row.operator(Edit.bl_idname).action = action.name
            row.operator(Reload.bl_idname, text="", icon="FILE_REFRESH").action = action.name


class ViewportPanel(_Sidebar, Panel):
    bl_idname, bl_space_type = "LIPWRIGHT_PT_viewport", "VIEW_3D"


class SequencerPanel(_Sidebar, Panel):
    bl_idname, bl_space_type = "LIPWRIGHT_PT_sequencer", "SEQUENCE_EDITOR"


def _draw_sentence(layout: bpy.types.UILayout, context: Context, sentence: str) -> None:
    column = layout.box().column(align=True)
    column.alert = sentence == SESSION.error
    letters = (context.region.width / (context.preferences.system.ui_scale or 1) - MARGIN) / LETTER_WIDTH
    for text in textwrap.wrap(sentence, max(int(letters), 10)):
        column.label(text=text)


CLASSES = (Animate, Load, Reload, Edit, Cancel, ViewportPanel, SequencerPanel)
