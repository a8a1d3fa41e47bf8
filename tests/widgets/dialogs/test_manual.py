import pytest
from PySide6.QtCore import QUrl

from lipwright.widgets.dialogs.manual import ManualDialog


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("The paper's ablations", "the-papers-ablations"),
        ("At 23.976, 29.97 and 59.94 fps", "at-23976-2997-and-5994-fps"),
        ("Drop-frame (`drop_frame`)", "drop-frame-drop_frame"),
    ],
)
def test_a_link_scrolls_to_a_heading_by_the_anchor_that_github_gives_it(qtbot, tmp_path, heading, anchor):
    filler, path = "Text.\n\n" * 100, tmp_path / "page.md"
    path.write_text(f"# Title\n\n{filler}## {heading}\n\n{filler}")
    qtbot.addWidget(manual := ManualDialog([path]))
    manual.show()
    manual.turn_to(path)

    page = manual.page
    page.anchorClicked.emit(QUrl(f"#{anchor}"))
    assert page.viewport().rect().intersects(page.cursorRect(page.document().find(heading[:10])))
