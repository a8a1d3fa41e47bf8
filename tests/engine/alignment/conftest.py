import numpy as np
import pytest

from lipwright.engine.alignment.pronunciation import dictionary
from lipwright.engine.models.phones import PHONES


@pytest.fixture(scope="session")
def say():
    """Stands in for the model: gives blurred phones for some words at an uneven pace, and each word's first frame.

    A "." is a pause of a second.
    """

    def say(text, pace=4.0, seed=0):
        rng, frames, starts = np.random.default_rng(seed), ["SIL"] * 10, []
        for word in text.split():
            if word == ".":
                frames += ["SIL"] * 50
                continue
            starts.append(len(frames))
            for phone in dictionary()[word].split():
                frames += [phone] * round(pace * rng.uniform(0.7, 1.3))
        exact = np.eye(len(PHONES))[[PHONES.index(phone) for phone in frames + ["SIL"] * 10]]
        return (0.8 * exact + 0.2 * rng.dirichlet(np.full(len(PHONES), 0.1), len(exact))).astype(np.float32), starts

    return say


@pytest.fixture(scope="session")
def prose():
    """Makes a seeded run of dictionary words."""
    words = [word for word in dictionary() if word.isalpha() and 4 < len(word) < 9]
    return lambda count, seed=0: " ".join(np.random.default_rng(seed).choice(words, count))
