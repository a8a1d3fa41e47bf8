"""Reading a folder of Markdown pages."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from ..name_list import Entry, NameList
from ..parts import row
from ..theme import COLORS

SIZE = QSize(1060, 860)
CONTENTS_WIDTH, WIDEST_PICTURE = 230, 740


class Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(20)
        self.sourceChanged.connect(self._set_type)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:  # noqa: N802
        """Qt would show a picture at its full size."""
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        picture, ratio = QImage.fromData(content), self.devicePixelRatio()
        width = round(ratio * min(picture.width(), WIDEST_PICTURE))
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture

    def _set_type(self, source: QUrl) -> None:
        """Qt reads Markdown, but sets it tight and gives its headings no anchors."""
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                looks = table.format()
                looks.setBorderBrush(QColor(COLORS.hover))
                looks.setBorderCollapse(True)
                looks.setCellPadding(5)
                table.setFormat(looks)
        block = self.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                self._set_heading(block)
            block = block.next()
        self.scrollToAnchor(source.fragment())

    def _set_heading(self, block: QTextBlock) -> None:
        cursor, spacing, letters = QTextCursor(block), block.blockFormat(), block.begin().fragment().charFormat()
        spacing.setTopMargin(22)
        spacing.setBottomMargin(8)
        cursor.setBlockFormat(spacing)
        letters.setAnchor(True)
        letters.setAnchorNames(["-".join(block.text().lower().replace(",", "").split())])
        cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
        cursor.setCharFormat(letters)


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget, pages: list[Path]) -> None:
        """Each page begins with its title."""
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self._entries = [Entry(str(page), page.read_text("utf-8").partition("\n")[0].lstrip("# ")) for page in pages]
        self.contents, self.page = NameList("Pages"), Page()
        self.contents.setEditTriggers(NameList.EditTrigger.NoEditTriggers)
        self.contents.setFixedWidth(CONTENTS_WIDTH)
        self.setLayout(row(self.contents, self.page, margin=10))
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self.contents.chosen.connect(lambda path: self.turn_to(Path(path)))
        self.page.sourceChanged.connect(self._follow_page)

    def turn_to(self, page: Path) -> None:
        self.page.setSource(QUrl.fromLocalFile(page))

    def _follow_page(self, source: QUrl) -> None:
        self.contents.show_entries(self._entries, str(Path(source.toLocalFile())))
