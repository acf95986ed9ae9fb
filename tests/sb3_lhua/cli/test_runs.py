"""A run of ``lhua train`` is never lost, misreported or tied to one place."""

import shlex
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock, Timeout
from typer.testing import CliRunner

from sb3_lhua import DialogDQN
from sb3_lhua.cli import app
from sb3_lhua.cli.options import quoted
from tests.sb3_lhua.cli.commands import (
    QUICK,
    during_dialog,
    lhua,
    small_and_in_scratch_folder,  # noqa: F401
)

TRAIN = f"train -a DialogDQN {QUICK} --dialogs 1"
TABLE = "city,day,price\n{0},Monday,9\n{0},Friday,7\n"


def write_domain(folder, city="Oslo"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "table.csv").write_text(TABLE.format(city), "utf-8")
    Path(folder, "domain.toml").write_text('table = "table.csv"\nask = ["city", "day"]\n')


def test_a_run_is_held_while_it_trains_and_refused_while_another_holds_it(monkeypatch):
    # A second lock on the file conflicts with the first as another process's would.
    other = FileLock("run/.model.zip.lock", timeout=0)
    refusals = []

    def intrude():
        with pytest.raises(Timeout) as refusal:
            other.acquire()
        refusals.append(refusal)

    during_dialog(monkeypatch, 1, intrude)
    lhua(f"{TRAIN} --out run")
    assert len(refusals) == 1
    before = Path("run/training.json").read_bytes()
    with other:
        assert "is in use" in lhua("train --resume run --dialogs 2", 1)
        assert "success rate" in lhua("evaluate run --dialogs 1")
    assert Path("run/training.json").read_bytes() == before


def test_a_copied_project_works_on_its_own_table_and_says_that_it_changed():
    write_domain("first/data")
    lhua(f"{TRAIN} --domain first/data/domain.toml --out first/runs/a")
    shutil.copytree("first", "copy")
    assert "Warning" not in lhua("evaluate copy/runs/a --dialogs 1")
    write_domain("copy/data", "Bern")
    assert "has changed since" in lhua("evaluate copy/runs/a --dialogs 16 --transcripts t.txt")
    assert "Bern" in Path("t.txt").read_text()
    output = lhua("train --resume copy/runs/a --dialogs 2")
    assert "has changed since" in output and "first" not in output
    assert "Warning" not in lhua("evaluate copy/runs/a --dialogs 1")


def test_a_moved_project_resumes_with_its_original_command(monkeypatch, tmp_path):
    write_domain("first/data")
    command = f"{TRAIN} --domain data/domain.toml --eval-option domain=data/domain.toml"
    monkeypatch.chdir("first")
    lhua(command)
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(Path("first").rename("moved"))
    assert "after 2 real dialogs" in lhua(f"{command} --resume --dialogs 2")


def test_a_lost_domain_can_be_named_again():
    write_domain("data")
    lhua(f"{TRAIN} --domain data/domain.toml --noise 0.1 --out run")
    write_domain("other")
    assert "different run" in lhua("train --resume run --domain other/domain.toml", 1)
    shutil.rmtree("data")
    for command in ("evaluate run", "train --resume run"):
        assert "Say where it is now with --domain" in lhua(command, 1)
    lhua("train --resume run --domain other/domain.toml")
    assert "with domain=other/domain.toml, slot_error_rate=0.1" in lhua("evaluate run --dialogs 1")


@pytest.mark.parametrize(
    ("flags", "conditions"),
    [
        ("--eval-option slot_error_rate=0.3", "MovieBooking-v0 with slot_error_rate=0.3"),
        (
            "-e actions=slots --user chatty --eval-env MovieBookingPeople-v0",
            "MovieBookingPeople-v0",
        ),
    ],
)
def test_train_and_evaluate_agree_and_name_the_conditions(flags, conditions):
    output = lhua(f"{TRAIN} {flags} --out run")
    for model in ("run", "run/model.zip"):
        figures = lhua(f"evaluate {model} --dialogs 16")
        assert f"test dialogs of {conditions}\n" in figures and figures in output
    assert "slot_error_rate=0.5" in lhua("evaluate run --dialogs 1 --noise 0.5")


@pytest.mark.parametrize("has_begun", [True, False])
def test_a_kill_during_the_first_save_forgets_no_budget(monkeypatch, has_begun):
    def die(model, path):
        Path("run/.model.zip.tmp").write_text("half")
        raise SystemExit(9)

    if has_begun:
        lhua(f"{TRAIN} --out run")
    with monkeypatch.context() as patch:
        patch.setattr(DialogDQN, "save", die)
        lhua(f"{TRAIN} --out run --dialogs 3 {'--resume' * has_begun}", 9)
    assert "after 3 real dialogs" in lhua("train --resume run")
    assert not list(Path("run").glob(".*"))


def test_failed_dialogs_are_counted_across_a_resume():
    lhua(f"{TRAIN} -e max_turns=2 --out run")
    lhua("train --resume run --dialogs 3")
    assert list(pd.read_csv("run/curve.csv")["failed_dialogs"]) == [0, 1, 2, 3]


def test_a_legacy_code_page_stops_no_command():
    write_domain("Kočevje", "Kočevje")
    for command in (f"{TRAIN} --domain Kočevje", "domain init Kočevje/table.csv --out č.toml"):
        result = CliRunner(charset="cp1252").invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert "\\u010d" in result.stdout


def test_the_resume_hint_can_be_typed_in_any_shell(monkeypatch):
    during_dialog(monkeypatch, 1, lambda: signal.raise_signal(signal.SIGINT))
    assert '--resume "my run"\n' in lhua(f"{TRAIN} --dialogs 2 --out 'my run'", 130)
    assert (quoted("runs/Kočevje"), quoted("Tom's & co")) == ("runs/Kočevje", '"Tom\'s & co"')
    assert (quoted("$HOME"), shlex.split(quoted('a"b'))) == ("'$HOME'", ['a"b'])
