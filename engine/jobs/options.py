"""The options of a job, and their parsers for the command line, sheets and Python."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...assets import HEADS, head_named
from ..direction import CONTROLS, EMOTIONS, Direction, control
from ..direction.controls import SETTABLE, find_control, similar_control
from ..direction.emotions import SYNONYMS
from ..errors import LipwrightError
from ..face.mapping import Mapping
from ..formats import FORMATS, KEY_TYPES, PARTS, PRESETS, UNITS, UP_AXES, ExportOptions, format_of
from ..models.description import DEFAULT_MODEL
from ..models.diffusion.steps import DEFAULT_STEPS, FULL_SCHEDULE, checked_steps
from ..models.draw import BOLDEST, Draw
from ..models.styling.choice import AnyStyle, own_in, parse_style
from ..project import Line
from ..project.handles import LONGEST_HANDLE, HandleMode
from ..timing.rates import parse_range, parse_rate
from .transcript import parse_text

DEVICES = ("auto", "cpu", "cuda", "mps")
LARGEST_NUMBER = 2**63 - 1
TRUE = (
    "YES", "Y", "X", "1", "ON", "JA", "OUI", "SI", "SÍ", "TRUE", "WAHR", "VRAI", "VERDADERO", "VERO", "VERDADEIRO",
    "WAAR", "SANT", "SAND", "SANN", "TOSI", "PRAWDA", "PRAVDA", "IGAZ", "DOĞRU", "ИСТИНА",
)  # fmt: skip
FALSE = (
    "NO", "N", "0", "OFF", "NEIN", "NON", "FALSE", "FALSCH", "FAUX", "FALSO", "ONWAAR", "FALSKT", "FALSK", "USANN",
    "EPÄTOSI", "FAŁSZ", "NEPRAVDA", "HAMIS", "YANLIŞ", "ЛОЖЬ",
)  # fmt: skip
"""Spreadsheets save true and false in the user's language."""
NUMBER = r"(?:\d+[.,]?\d*|[.,]\d+)"
SCIENTIFIC = re.compile(rf"(?<![\d.,]){NUMBER}e[+-]?\d{{1,2}}(?!\d)", re.IGNORECASE)
BEFORE_NAME = re.compile(r"(?<![=:\s,;+])[\s,;+]+(?=[a-z])", re.IGNORECASE)
"""What separates one NAME=VALUE from the next."""
CONTROL_NAMES = ", ".join([*(name for name in CONTROLS if name not in EMOTIONS), "gain.SHAPE, offset.SHAPE"])


class HandleOption(NamedTuple):
    seconds: Fraction
    mode: HandleMode = "ease"


@dataclass(frozen=True)
class Options:
    style: AnyStyle | None = None
    seed: int = 0
    steps: int | None = None
    variation: float = 1.0
    text: str | Path = ""
    """The transcript, or its file."""
    emotion: dict[str, float] | None = None
    auto_emotion: bool = False
    """Whether to detect, from the voice, keys for the emotions that are not chosen."""
    controls: dict[str, float] = field(default_factory=dict)
    """Values for the whole line, by their names in `SETTABLE`."""
    handles: tuple[HandleOption | None, HandleOption | None] = (None, None)
    """The time before and after the sound. With None there is none, or a project's line keeps its own."""
    channel: int | None = None
    line: str | None = None
    by: str = "line"
    own_sound: bool = False
    view: str | None = None
    character: Path | None = None
    mapping: Path | Mapping | None = None
    model: str | Path = DEFAULT_MODEL
    encoder: Path | None = None
    device: str = "auto"
    export: ExportOptions = field(default_factory=ExportOptions)

    def __post_init__(self) -> None:
        checked_steps(self.steps)
        if not 0 <= self.variation <= BOLDEST:
            raise LipwrightError(f"The variation goes from 0 to {BOLDEST:g}, not to {self.variation:g}.")
        self.with_emotions(Direction())

    @property
    def draw(self) -> Draw:
        return Draw(self.style, self.seed, self.steps, self.variation)

    def directed(self, direction: Direction) -> Direction:
        """Return a direction with the chosen emotions and controls in place of its own."""
        return self.with_controls(self.with_emotions(direction))

    def with_emotions(self, direction: Direction) -> Direction:
        """Return a direction with the chosen emotions, if there are any, in place of its own."""
        return direction if self.emotion is None else direction.with_emotions(self.emotion)

    def with_controls(self, direction: Direction) -> Direction:
        """Return a direction with `controls` in place of its values and keys. Call it after emotions are added."""
        for setting, value in self.controls.items():
            name, layer = SETTABLE[setting]
            direction = direction.with_value(name, value, layer=layer)
        return direction

    def with_handles(self, line: Line) -> Line:
        """Return a line with `handles` in place of its own."""
        head = self.handles[0] or HandleOption(line.before, line.handle_modes[0])
        tail = self.handles[1] or HandleOption(line.after, line.handle_modes[1])
        return line.with_handles(head.seconds, tail.seconds).with_handle_modes(head.mode, tail.mode)

    def loaded_mapping(self) -> Mapping | None:
        return Mapping.load(self.mapping) if isinstance(self.mapping, Path) else self.mapping

    @property
    def files(self) -> list[Path]:
        """The inputs that these options name."""
        styles = (own.path for own in own_in(self.style) if own.path and own.path.exists())
        named = (self.text, self.character, self.mapping, self.model, self.encoder, *styles)
        return [path for path in named if isinstance(path, Path)]

    def updated(self, texts: dict[str, str], locate: Callable[[str], Path] = Path) -> Self:
        """Return a copy with some of `SETTINGS` parsed from text. `locate` turns a file's name into its path."""
        values: dict[str, Any] = {}
        for name, text in texts.items():
            setting = SETTINGS[name]
            try:
                value = setting.read(text, locate) if setting.locates else setting.read(text)
            except ValueError as expected:
                raise LipwrightError(f"The {name} must be {expected}, not '{text}'.") from None
            if isinstance(value, Path) and value not in HEADS.values():
                value = locate(text)
            values |= value if isinstance(value, dict) else {name.replace("-", "_"): value}
        # Controls add to the earlier ones. They are sorted so that their order does not change a batch's receipts.
        values["controls"] = dict(sorted((self.controls | values.get("controls", {})).items()))
        export = {each.name: values.pop(each.name) for each in fields(ExportOptions) if each.name in values}
        return replace(self, **values, export=replace(self.export, **export))


def _plain(text: str) -> str:
    """Respell the numbers in a text with decimal points and no exponents."""
    return SCIENTIFIC.sub(lambda number: f"{Decimal(number[0].replace(',', '.')):f}", text).replace(",", ".")


def _whole_number(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if SCIENTIFIC.fullmatch(text):
            if Decimal(text.replace(",", ".")).as_tuple().exponent not in range(-20, 1):  # 1.23E+11 was rounded.
                raise ValueError("a whole number with all its digits")
            text = re.sub(r"\.0+$", "", _plain(text))
        # Spreadsheets may show 7 as 7.0 or 7,00. Three places could be thousands, so they are refused.
        match = re.fullmatch(r"\+?(\d{1,19})([.,]00?)?", text)
        if not match or not least <= int(match[1]) <= LARGEST_NUMBER:
            raise ValueError(f"a whole number from {least} up, with no separators")
        return int(match[1])

    return read


def _decimal(text: str) -> float:
    if not re.fullmatch(NUMBER, plain := _plain(text)):
        raise ValueError("a number of 0 or more")
    return float(plain)


def _emotions(text: str) -> dict[str, Any]:
    """Parse "joy=0.5 anger=0.2", "Happy: 0,5; angry", "neutral" or "auto". A name alone means full strength."""
    entry = r"([a-z_]+)(?:\s*[=:]\s*(-?\d*[.,]?\d+(?:e[+-]?\d+)?))?"
    spelled = re.sub(r"out[ -]?of[ -]?breath", "out_of_breath", text.lower())
    if re.sub(entry, "", spelled).strip(" ,;+"):
        raise ValueError("a name and a strength from 0 to 1, such as joy=0.6")
    mix = {SYNONYMS.get(name, name): float(_plain(value) or 1) for name, value in re.findall(entry, spelled)}
    mix.pop("neutral", None)
    auto = mix.pop("auto", None)
    if auto not in (None, 1):
        raise ValueError("auto with no strength, or a name and a strength, such as joy=0.6")
    return {"emotion": None if auto and not mix else mix, "auto_emotion": bool(auto)}


def _controls(text: str) -> dict[str, Any]:
    """Parse "jaw_strength=1.2 head_yaw=-15" or "Effort: 0,5; gain.jawOpen=2"."""
    return {"controls": dict(map(_control, BEFORE_NAME.split(text.strip(" ,;"))))}


def _control(entry: str) -> tuple[str, float]:
    typed, *rest = (part.strip() for part in re.split("[=:]", entry, maxsplit=1))
    if not (typed and rest):
        raise LipwrightError(f"Set a control as NAME=VALUE, such as jaw_strength=1.2, not as '{entry}'.")
    if not (name := find_control(typed)):
        meant = similar_control(typed)
        advice = f"did you mean {meant}?" if meant else f"choose from {CONTROL_NAMES}, or an emotion."
        raise LipwrightError(f"There is no control '{typed}': {advice}")
    limits, number = control(*SETTABLE[name]), _plain(rest[0]).replace("\N{MINUS SIGN}", "-")
    if not (re.fullmatch(f"[+-]?{NUMBER}", number) and limits.low <= float(number) <= limits.high):
        raise LipwrightError(f"{name} must be a number from {limits.low:g} to {limits.high:g}, not '{rest[0]}'.")
    return name, float(number)


def _answer(text: str) -> bool:
    if text.upper() not in TRUE + FALSE:
        raise ValueError("yes or no")
    return text.upper() in TRUE


def _one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text.lower()

    return read


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,5}) ?x ?(\d{1,5})", text, re.IGNORECASE)):
        raise ValueError("a width and a height, such as 1280x720")
    return int(match[1]), int(match[2])


def _range(text: str) -> dict[str, Any]:
    return dict(zip(("start", "end"), parse_range(_plain(text)), strict=True))


def _handles(text: str) -> tuple[HandleOption | None, ...]:
    """Parse "0.2:0.5", ":1" or "0:1,5=hold"."""
    side = rf"\s*(?:({NUMBER})[\s=]*(hold|ease)?)?\s*"
    if match := re.fullmatch(f"{side}:{side}", _plain(text).lower()):
        sides = (match.group(1, 2), match.group(3, 4))
        handles = tuple(
            HandleOption(Fraction(time), "hold" if mode == "hold" else "ease") if time else None for time, mode in sides
        )
        if all(handle.seconds <= LONGEST_HANDLE for handle in handles if handle):
            return handles
    raise ValueError(f"HEAD:TAIL, each up to {LONGEST_HANDLE} seconds, such as 0.2:0.5 or 0:1=hold")


class Setting(NamedTuple):
    placeholder: str | None
    """The value's name in help. A switch has none."""
    help: str
    read: Callable[..., Any]
    """Parses text into the field of that name, or a dict of fields. Its ValueError says what was expected."""
    repeatable: bool = False
    locates: bool = False
    """Whether `read` opens files, and so also receives the function that turns a name into a path."""


PERFORMANCE = {
    "style": Setting(
        "NAME|FILE",
        "one of 'lipwright styles', or a file from 'lipwright fit'; repeat it as NAME=SHARE to blend them",
        parse_style,
        repeatable=True,
        locates=True,
    ),
    "seed": Setting("N", "another number gives another take (default: 0)", _whole_number(0)),
    "steps": Setting("N", f"sampling steps, up to {FULL_SCHEDULE} (default: {DEFAULT_STEPS})", _whole_number(1)),
    "variation": Setting(
        f"0..{BOLDEST:g}", "how much takes differ; 0 is the most likely animation (default: 1)", _decimal
    ),
    "text": Setting(
        "WORDS|FILE", "what is said, which the mouth then follows; or a text or subtitle file", parse_text, locates=True
    ),
    "emotion": Setting(
        "NAME=0..1", f"repeat it to mix them: {', '.join(EMOTIONS)}; or auto, from the voice", _emotions, True
    ),
    "set": Setting(
        "NAME=VALUE", f"set a control for the whole line; repeat it for more: {CONTROL_NAMES}", _controls, True
    ),
    "handles": Setting(
        "HEAD:TAIL",
        "seconds before and after the sound, in which the face eases to rest; 1=hold keeps its pose",
        _handles,
    ),
    "line": Setting("NAME", "one line of a project, by its name or its number (default: all)", str),
    "channel": Setting("N", "the audio channel, from 1 (default: those with the voice)", _whole_number(1)),
}
MODEL = {
    "model": Setting(
        "NAME",
        f"a shipped model ({DEFAULT_MODEL} by default), or a .safetensors file from 'lipwright train'",
        lambda text: Path(text) if Path(text).suffix else text.lower(),
    ),
    "encoder": Setting("FOLDER", "your own copy of wav2vec 2.0 (default: fetched once from the model hub)", Path),
    "device": Setting("NAME", f"{', '.join(DEVICES)} (default: auto)", _one_of(*DEVICES)),
}
CHARACTER = {
    "character": Setting(
        "NAME", f"{', '.join(HEADS)}; or a GLB, glTF, VRM or FBX rig, or a folder of OBJ shapes", head_named
    ),
    "mapping": Setting("FILE", "a mapping saved from the window (default: by the shapes' names)", Path),
}
EXPORT = {
    "format": Setting("NAME", ", ".join(FORMATS), lambda text: format_of(Path(), text.removeprefix(".")).name),
    "by": Setting("line|speaker", "a scene's files: one a line (default), or a speaker", _one_of("line", "speaker")),
    "own-sound": Setting(None, "give a speaker's file only their voice, and not the mix", _answer),
    "view": Setting("cuts|two-shot|SPEAKER", "whom a scene's MP4 shows (default: cuts)", str),
    "fps": Setting("RATE", "such as 24, 29.97 or 30000/1001", lambda text: parse_rate(_plain(text))),
    "range": Setting("FROM:TO", "in seconds; either side may be left out", _range),
    "start-frame": Setting("N", "the first frame's number, in formats that can carry one", _whole_number(0)),
    "drop-frame": Setting(None, "write drop-frame timecode, at 29.97 and 59.94 fps", _answer),
    "preset": Setting("NAME", f"the unit and up axis of {', '.join(PRESETS)}", str.lower),
    "unit": Setting("UNIT", ", ".join(UNITS), str.lower),
    "up": Setting("AXIS", " or ".join(UP_AXES), str.lower),
    "animation-only": Setting(None, "leave out the geometry (FBX and USD)", _answer),
    "with-audio": Setting(None, "put the sound beside the export, as WAV", lambda text: {"audio": _answer(text)}),
    "tolerance": Setting("0..1", "remove keys, with this much error at most (default: 0)", _decimal),
    "keys": Setting("TYPE", f"{' or '.join(KEY_TYPES)}; cubic keys are few, and have tangents", str.lower),
    "parts": Setting(
        "LIST",
        f"of {', '.join(PARTS)}; the others get no curves (default: all)",
        lambda text: tuple(re.findall(r"[^\s,;+]+", text.lower())),
        repeatable=True,
    ),
    "body-clip": Setting("NAME", "an animation in the character's FBX or GLB, to lay the face over", str),
    "hold": Setting("SECONDS", f"the shortest 2D mouth cue (default: {ExportOptions.hold})", _decimal),
    "size": Setting("WxH", "an MP4's pixels (default: {}x{})".format(*ExportOptions.size), _size),
}
SCENE = ("style", "seed", "steps", "variation", "emotion", "set", "channel", *CHARACTER, "fps", "drop-frame", *MODEL)
"""The options of `lipwright scene`."""
SETTINGS = PERFORMANCE | MODEL | CHARACTER | EXPORT
