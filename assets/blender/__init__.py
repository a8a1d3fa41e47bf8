"""Lipwright's Blender add-on. It runs in Blender's Python, so it imports nothing else of Lipwright's."""

import bpy

from . import interface, properties, session

_register_classes, _unregister_classes = bpy.utils.register_classes_factory((*properties.CLASSES, *interface.CLASSES))


def register() -> None:
    _register_classes()
    bpy.types.Scene.lipwright = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Action.lipwright = bpy.props.PointerProperty(type=properties.ActionSource)
    bpy.app.handlers.load_pre.append(session.reset)


def unregister() -> None:
    session.reset()
    session.SESSION.child.stop()
    bpy.app.handlers.load_pre.remove(session.reset)
    del bpy.types.Scene.lipwright, bpy.types.Action.lipwright
    _unregister_classes()
