"""Running the commands in this process, at a size that suits a test."""

import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sb3_lhua.cli import app
from sb3_lhua.experiments import training
from tests.sb3_lhua import learners

QUICK = " ".join(f"--set {name}={value}" for name, value in learners.QUICK.items())
RUN = Path("runs/LHUA-MovieBooking-v0")


def lhua(arguments, exit_code=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def during_dialog(monkeypatch, number, action):
    """Make something happen as the training's nth real dialog ends."""
    on_epoch_end = training.Training.on_epoch_end

    def and_then(self):
        on_epoch_end(self)
        if self.model.real_dialogs == number:
            action()

    monkeypatch.setattr(training.Training, "on_epoch_end", and_then)


@pytest.fixture(autouse=True)
def small_and_in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(training, "EVAL_DIALOGS", 4)
    monkeypatch.setattr(sys.modules["sb3_lhua.cli.train"], "TEST_DIALOGS", 16)
    yield
    for module in tmp_path.rglob("*.py"):
        sys.modules.pop(module.stem, None)
