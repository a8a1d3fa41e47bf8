"""The colours and icons of every window."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QProxyStyle, QStyleOption

from ..assets import ASSETS


@dataclass(frozen=True)
class Colors:
    line: str = "#131417"
    field: str = "#1a1c20"
    panel: str = "#23262b"
    raised: str = "#30343b"
    hover: str = "#3d424b"
    faint: str = "#686e79"
    muted: str = "#9ba1ac"
    text: str = "#e2e4e9"
    accent: str = "#f0a860"
    bright: str = "#f7bc80"
    chosen: str = "#4a3d30"
    ink: str = "#1b1408"
    wave: str = "#6f9fb8"
    problem: str = "#f29a8e"
    alarm: str = "#57302d"


COLORS = Colors()


class ThemeStyle(QProxyStyle):
    def generatedIconPixmap(self, mode: QIcon.Mode, pixmap: QPixmap | QImage, option: QStyleOption) -> QPixmap:
        """Dim disabled icons. Fusion's own are made for a light theme, and barely dim on a dark one."""
        return _tinted(pixmap, COLORS.faint) if mode == QIcon.Mode.Disabled else QPixmap(pixmap)


def apply_theme(application: QApplication) -> None:
    QDir.setSearchPaths("icons", [str(ASSETS / "icons")])
    application.setStyle(ThemeStyle("Fusion"))
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    application.setPalette(_palette())
    application.setStyleSheet(Template((ASSETS / "theme.qss").read_text("utf-8")).substitute(asdict(COLORS)))
    application.setWindowIcon(icon("lipwright"))


def icon(name: str, color: str | None = None) -> QIcon:
    """Load an icon from assets/icons, in its own colours or else all in `color`."""
    drawn = QIcon(str(ASSETS / "icons" / f"{name}.svg"))
    return QIcon(_tinted(drawn.pixmap(64), color)) if color else drawn


def _tinted(picture: QPixmap | QImage, color: str) -> QPixmap:
    pixmap = QPixmap(picture)
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(color))
    return pixmap


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(COLORS.raised), QColor(COLORS.panel))
    palette.setColor(role.Base, COLORS.field)
    palette.setColor(role.Highlight, COLORS.chosen)
    palette.setColor(role.Accent, COLORS.accent)
    palette.setColor(role.Link, COLORS.accent)
    palette.setColor(role.PlaceholderText, COLORS.faint)
    for text in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text, COLORS.text)
        palette.setColor(QPalette.ColorGroup.Disabled, text, COLORS.faint)
    return palette
