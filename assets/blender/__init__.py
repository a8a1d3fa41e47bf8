"""Lipwright's Blender add-on. It runs in Blender's Python, so it imports nothing else of Lipwright's."""

import bpy

from . import interface, properties, session

_register_classes, _unregister_classes = bpy.utils.register_classes_factory((*properties.CLASSES, *interface.CLASSES))


def register() -> None:
    _register_classes()
    bpy.types.Scene.lipwright = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Action.lipwright = bpy.props.PointerProperty(type=properties.ActionSource)
    bpy.types.Object.lipwright_is_speaker = bpy.props.BoolProperty(override={"LIBRARY_OVERRIDABLE"})
    bpy.app.handlers.load_pre.append(session.reset)
    bpy.app.handlers.load_post.append(session.locate_projects)


def unregister() -> None:
    session.reset()
    session.SESSION.child.stop()
    bpy.app.handlers.load_pre.remove(session.reset)
    bpy.app.handlers.load_post.remove(session.locate_projects)
    del bpy.types.Scene.lipwright, bpy.types.Action.lipwright, bpy.types.Object.lipwright_is_speaker
    _unregister_classes()
