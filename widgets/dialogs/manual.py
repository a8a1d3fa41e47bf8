"""Reading a folder of Markdown pages."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QTextBlock, QTextCursor, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser

from ..name_list import ListEntry, NameList
from ..parts import row
from ..theme import COLORS

SIZE = QSize(1060, 860)
CONTENTS_WIDTH = 230


class Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(20)
        self.sourceChanged.connect(self._format_page)
        self.anchorClicked.connect(self._follow_link)

    def _follow_link(self, link: QUrl) -> None:
        """Open a page or a web link. Ignore links to source code, which an installed copy does not have there."""
        target = self.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif target.path().endswith(".md"):
            self.setSource(target)

    def _format_page(self, source: QUrl) -> None:
        """Add spacing and heading anchors, and fit pictures to the width, which Qt's Markdown reader does not do."""
        edit = QTextCursor(self.document())
        edit.beginEditBlock()  # Laid out once at the end. Change by change, Qt loses paragraphs.
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                looks = table.format()
                looks.setBorderBrush(QColor(COLORS.hover))
                looks.setBorderCollapse(True)
                looks.setCellPadding(5)
                looks.setTopMargin(6)
                looks.setBottomMargin(10)
                table.setFormat(looks)
        block = self.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                self._set_heading(block)
            elif block.text() and block.begin().fragment().charFormat().isImageFormat():
                self._fit_picture(block)
            block = block.next()
        edit.endEditBlock()
        self.scrollToAnchor(source.fragment())

    def _set_heading(self, block: QTextBlock) -> None:
        spacing, letters = block.blockFormat(), block.begin().fragment().charFormat()
        spacing.setTopMargin(22)
        spacing.setBottomMargin(8)
        QTextCursor(block).setBlockFormat(spacing)
        letters.setAnchor(True)
        letters.setAnchorNames([_anchor(block.text())])
        _first_character(block).setCharFormat(letters)

    def _fit_picture(self, block: QTextBlock) -> None:
        picture = block.begin().fragment().charFormat().toImageFormat()
        picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        _first_character(block).setCharFormat(picture)


def _anchor(heading: str) -> str:
    """Return the anchor that GitHub gives a heading, which the pages' links use."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _first_character(block: QTextBlock) -> QTextCursor:
    cursor = QTextCursor(block)
    cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
    return cursor


class ManualDialog(QDialog):
    def __init__(self, pages: list[Path]) -> None:
        """Create the dialog from pages that start with their titles. With no parent, the window can come in front."""
        super().__init__()
        self.setWindowTitle("Manual")
        self._entries = [
            ListEntry(str(page), page.read_text("utf-8").partition("\n")[0].lstrip("# ")) for page in pages
        ]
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
