import gc

import pytest
import shiboken6

from lipwright.app.window.shell import Shell
from lipwright.engine.system.log import LOG


@pytest.mark.parametrize("ending", ["closed", "deleted", "garbage collected"])
def test_it_shows_logged_warnings_and_leaves_no_handler_behind(app, ending):
    handlers, shell = list(LOG.handlers), Shell()
    LOG.warning("The audio is clipped.")
    assert shell.notice.sentence.text() == "The audio is clipped."

    if ending == "closed":
        shell.closing.emit()
    elif ending == "deleted":
        shiboken6.delete(shell)
    else:
        del shell
        gc.collect()
    LOG.warning("This must not raise.")
    assert LOG.handlers == handlers
