import sys

import pytest

from tests.sb3_lhua.learners import QUICK

OWN_ALGORITHMS = """
import os

from stable_baselines3 import A2C

made = []


class Spy(A2C):
    def __init__(self, policy, env, flavour=None, **kwargs):
        super().__init__(policy, env, **kwargs)
        made.append(self)


class Flaky(A2C):
    def learn(self, *args, **kwargs):
        if self.seed == 1 and (trouble := os.environ.get("TROUBLE")):
            raise KeyboardInterrupt if trouble == "interrupt" else RuntimeError(trouble)
        return super().learn(*args, **kwargs)
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def quick():
    return dict(QUICK)


@pytest.fixture
def own_algorithms(tmp_path, monkeypatch):
    """A user's module of SB3 classes, importable as ``own_algorithms``."""
    (tmp_path / "own_algorithms.py").write_text(OWN_ALGORITHMS)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("own_algorithms")
    del sys.modules["own_algorithms"]


@pytest.fixture
def run_comparison():
    from sb3_lhua.experiments import Comparison, compare

    def run(*entries, out="out", workers=1, scheduler=None, **keys):
        small = {"dialogs": 4, "eval_every": 2, "eval_dialogs": 8, "seeds": 1}
        comparison = Comparison.parse({"entries": entries, **small, **keys})
        return compare(comparison, out, workers=workers, scheduler=scheduler, progress=False)

    return run
