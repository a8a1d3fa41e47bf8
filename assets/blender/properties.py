"""What the add-on keeps in the preferences and in a blend file."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from .child import ABOUT

RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}
STYLES = [(name, name.capitalize(), description) for name, description in ABOUT["styles"]]
PARTS = [(name, name.capitalize(), "") for name in ABOUT["parts"]]
KEYS = [
    ("linear", "Every Frame", "Exactly what Lipwright shows"),
    ("cubic", "Few, to Edit", "Bézier keys at the extremes, within 0.02 of what Lipwright shows"),
]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    program: StringProperty(
        name="Program", subtype="FILE_PATH", description="Lipwright's program. Empty for the one that wrote this add-on"
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class Emotions(bpy.types.PropertyGroup):
    __annotations__ = {
        name: FloatProperty(name=name.replace("_", " ").capitalize(), min=0, max=1, subtype="FACTOR", options=set())
        for name in ABOUT["emotions"]
    }


class Settings(bpy.types.PropertyGroup):
    style: EnumProperty(name="Style", items=STYLES, options=set())
    seed: IntProperty(name="Seed", min=0, description="Another number gives another take", options=set())
    emotions: PointerProperty(type=Emotions)
    detect: BoolProperty(name="From the Voice", description="Detect the emotions that are left at 0", options=set())
    parts: EnumProperty(name="Animate", items=PARTS, options={"ENUM_FLAG"}, default=set(ABOUT["parts"]))
    key_type: EnumProperty(name="Keys", items=KEYS, options=set())
    style_file: StringProperty(
        name="Style File", subtype="FILE_PATH", options=RELATIVE, description="A fitted style, in place of Style"
    )
    mapping: StringProperty(
        name="Mapping", subtype="FILE_PATH", options=RELATIVE, description="A mapping saved from Lipwright's window"
    )
    project: StringProperty(name="Project", subtype="FILE_PATH", options=RELATIVE, description="A Lipwright scene")
    speaker: StringProperty(name="Speaker", description="A speaker of that scene. Empty for the character's name")

    def options(self) -> dict[str, Any]:
        """Return the options of `lipwright animate` that make a take."""
        emotions = {name: value for name in ABOUT["emotions"] if (value := getattr(self.emotions, name))}
        return {
            "style": bpy.path.abspath(self.style_file) or self.style,
            "seed": self.seed,
            "emotion": emotions | ({"auto": 1} if self.detect else {}),
            "mapping": bpy.path.abspath(self.mapping) or None,
        }


class ActionSource(bpy.types.PropertyGroup):
    """Where an action came from."""

    sound: StringProperty(description="The name of the sound strip")
    file: StringProperty(description="The name of that strip's file")
    scene: StringProperty(description="The name of that strip's scene")
    options: StringProperty(default="{}", description="The settings that it was made with, as JSON")
    project: StringProperty(subtype="FILE_PATH", options=RELATIVE)
    full_path: StringProperty(description="Where the project was last found. Save As does not update its relative path")
    line: StringProperty(description="The line's id in the project")
    speaker: StringProperty(description="In place of a line's id, that of a scene's speaker")
    voice: StringProperty(description="The name of the file that has that speaker's lines")
    parts: StringProperty()
    key_type: StringProperty()
    lead: FloatProperty(description="The frames from the start of the sound file to the action's frame 0")
    checksum: StringProperty(description="Of the keys as they were made")


CLASSES = (Preferences, Emotions, Settings, ActionSource)
