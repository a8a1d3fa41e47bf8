import re
from zipfile import ZipFile

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QApplication, QLabel

from lipwright.app.window.help import DOCS


def test_the_tutorial_opens_with_its_pictures_and_leads_to_a_heading_of_the_manual(user, request):
    user.press("F1")
    manual = user.window.help.manual
    request.addfinalizer(manual.close)
    page = manual.page
    assert page.toPlainText().startswith("Tutorial") and manual.contents.count() == len(list(DOCS.glob("*.md")))
    pictures = re.findall(r"images/[\w.-]+", (DOCS / "tutorial.md").read_text())
    assert pictures and all((DOCS / name).exists() for name in pictures) and not page.horizontalScrollBar().maximum()

    page.anchorClicked.emit(QUrl("window.md#mapping-editor"))
    assert manual.contents.currentItem().text() == "The window" and page.verticalScrollBar().value() > 500


def test_the_sheet_of_keys_comes_from_the_menus(user):
    user.pick("Help", "Keyboard")
    texts = [label.text() for label in QApplication.activeModalWidget().findChildren(QLabel)]
    assert texts[texts.index("Resample the selection") + 1] == "Shift+R"


def test_the_blender_addon_is_saved_and_its_page_opens(user, request, tmp_path, monkeypatch):
    monkeypatch.setattr("lipwright.app.window.help.pick_destination", lambda *_: tmp_path / "addon.zip")
    user.pick("Help", "Save the")
    request.addfinalizer(user.window.help.manual.close)
    with ZipFile(tmp_path / "addon.zip") as archive:
        assert "blender_manifest.toml" in archive.namelist()
    assert user.window.help.manual.page.toPlainText().startswith("The Blender add-on")
