import os
import shutil

import pytest


@pytest.fixture(scope="session")
def espeak():
    if not shutil.which("espeak-ng"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("eSpeak NG is not installed")
