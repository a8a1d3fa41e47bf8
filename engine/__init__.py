"""The public Python API, and all of Lipwright except the window. It never imports Qt.

Start with `animate`, which turns a recording into an animation file. For more control, use `Performer`, `load_puppet`
and `export`. Input that cannot be used raises `LipwrightError`. Slow calls accept `progress`: see `CancelledError`.

A name's module is imported when the name is first used, since some take seconds.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .alignment.recognition import Recogniser as Recogniser
    from .alignment.steering import steered as steered
    from .audio.recording import load_recording as load_recording
    from .characters import load_puppet as load_puppet
    from .direction import Direction as Direction
    from .emotion.proposal import hear_emotions as hear_emotions
    from .emotion.proposal import with_heard as with_heard
    from .errors import LipwrightError as LipwrightError
    from .face.take import Take as Take
    from .formats import ExportOptions as ExportOptions
    from .formats import export as export
    from .formats import read_take as read_take
    from .jobs.animate import animate as animate
    from .jobs.dub import dub as dub
    from .jobs.fit import fit_style as fit_style
    from .jobs.portrait import portrait as portrait
    from .jobs.rig import rig as rig
    from .jobs.scene import import_scene as import_scene
    from .layers.generation import generate as generate
    from .live.follower import Follower as Follower
    from .live.link import Link as Link
    from .live.stream import play as play
    from .models.description import styles as styles
    from .models.draw import Draw as Draw
    from .models.performer import Performer as Performer
    from .models.styling.choice import blend as blend
    from .models.styling.file import load_style as load_style
    from .progress import CancelledError as CancelledError
    from .project import Audio as Audio
    from .project import Line as Line
    from .project import Project as Project
    from .project.file import load_project as load_project
    from .project.file import save_project as save_project
    from .project.rerecord import rerecord as rerecord
    from .project.transcript import transcribed as transcribed
    from .scene import Scene as Scene

_MODULES = {
    "Audio": ".project",
    "CancelledError": ".progress",
    "Direction": ".direction",
    "Draw": ".models.draw",
    "ExportOptions": ".formats",
    "Follower": ".live.follower",
    "Line": ".project",
    "Link": ".live.link",
    "LipwrightError": ".errors",
    "Performer": ".models.performer",
    "Project": ".project",
    "Recogniser": ".alignment.recognition",
    "Scene": ".scene",
    "Take": ".face.take",
    "animate": ".jobs.animate",
    "blend": ".models.styling.choice",
    "dub": ".jobs.dub",
    "export": ".formats",
    "fit_style": ".jobs.fit",
    "generate": ".layers.generation",
    "hear_emotions": ".emotion.proposal",
    "import_scene": ".jobs.scene",
    "load_project": ".project.file",
    "load_puppet": ".characters",
    "load_recording": ".audio.recording",
    "load_style": ".models.styling.file",
    "play": ".live.stream",
    "portrait": ".jobs.portrait",
    "read_take": ".formats",
    "rerecord": ".project.rerecord",
    "rig": ".jobs.rig",
    "save_project": ".project.file",
    "steered": ".alignment.steering",
    "styles": ".models.description",
    "transcribed": ".project.transcript",
    "with_heard": ".emotion.proposal",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
