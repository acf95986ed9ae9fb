import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from PIL import Image

from sb3_lhua.algorithms import load_model
from sb3_lhua.experiments import training
from tests.sb3_lhua.cli.commands import QUICK, RUN, during_dialog, lhua, small_and_in_scratch_folder  # noqa: F401

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_help_imports_nothing_heavy():
    code = "import sys, sb3_lhua.cli; print({'torch', 'pandas', 'matplotlib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_train_reports_what_evaluate_finds_and_never_overwrites():
    output = lhua(f"train --dialogs 4 --noise 0.2 {QUICK}")
    assert "A sample dialog\ngoal:" in output
    assert Image.open(RUN / "curve.png").width > 1000
    assert list(pd.read_csv(RUN / "curve.csv")["real_dialogs"]) == [0, 1, 2, 3, 4]
    figures = lhua(f"evaluate {RUN} --dialogs 16")
    assert "success rate" in figures and figures in output

    model = (RUN / "model.zip").read_bytes()
    assert "already holds a run" in lhua(f"train --out {RUN} {QUICK}", 1)
    assert f"{RUN}-2" in lhua(f"train --dialogs 1 {QUICK}")
    assert "exists" in lhua(f"evaluate {RUN} --transcripts {RUN}/model.zip", 1)
    assert (RUN / "model.zip").read_bytes() == model

    figures = lhua(f"evaluate {RUN}/model.zip --dialogs 5 -e goals=test --transcripts t.txt")
    transcripts = Path("t.txt").read_text()
    assert transcripts.count("goal:") == 5
    assert f"Why {transcripts.count('failure: ')} failed" in figures
    assert "differ" in lhua(f"evaluate {RUN} --env TaxiBooking-v0", 1)


@pytest.mark.parametrize("stop", ["ctrl-c", "crash"])
def test_a_resumed_training_equals_an_unbroken_one(monkeypatch, stop):
    command = f"train --dialogs 6 --seed 3 {QUICK}"
    lhua(f"{command} --out unbroken")
    with monkeypatch.context() as patch:
        if stop == "ctrl-c":
            during_dialog(patch, 4, lambda: signal.raise_signal(signal.SIGINT))
            assert "saved at 4 of 6" in lhua(command, 130)
        else:
            patch.setattr(training, "CHECKPOINT_SECONDS", 0)
            during_dialog(patch, 5, lambda: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                lhua(command)
    assert load_model(RUN / "model.zip").real_dialogs == 4
    assert "seed is 3 there and 4 here" in lhua(f"train --resume {RUN} --seed 4", 1)
    lhua("train --resume" if stop == "crash" else f"{command} --resume")

    folders = RUN, Path("unbroken")
    weights = [load_model(folder / "model.zip").policy.state_dict() for folder in folders]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    resumed, unbroken = (pd.read_csv(folder / "curve.csv") for folder in folders)
    pd.testing.assert_frame_equal(resumed.loc[:, :"mean_k"], unbroken.loc[:, :"mean_k"])
    assert resumed["cpu_seconds"].is_monotonic_increasing


def test_a_training_of_format_1_goes_on_to_a_larger_budget():
    lhua(f"train --dialogs 3 --out old {QUICK}")
    shutil.copy(FIXTURES / "training-format-1.json", "old/training.json")
    assert "has had 3 dialogs already" in lhua("train --resume old --dialogs 2", 1)
    assert "LHUA after 5 real dialogs" in lhua("train --resume --out old --dialogs 5")
    assert list(pd.read_csv("old/curve.csv")["real_dialogs"]) == [0, 1, 2, 3, 4, 5]


def test_compare_by_flags():
    output = lhua(
        "compare -a ddq,rule -a A2C --dialogs 4 --seeds 3,5 --eval-at 2 --eval-dialogs 4 "
        "--set gamma=0.5 --set DDQ.gamma=0.9 --set ddq.warm_start_dialogs=3 --grid DDQ.k=1,2 "
        "--set DDQ.gradient_steps=1 --set DDQ.user_model_steps=1 "
        "-e goals=train --eval-option goals=test --out out -j 1"
    )
    curves = json.loads(Path("out/comparison.json").read_text())["curves"]
    assert list(curves) == ["DDQ k=1", "DDQ k=2", "rule", "A2C"]
    assert [curve["settings"].get("gamma") for curve in curves.values()] == [0.9, 0.9, None, 0.5]
    assert list(curves["A2C"]["runs"]) == ["seed 3", "seed 5"]
    assert curves["A2C"]["eval_env"]["kwargs"]["goals"] == "test"
    assert "success at 4" in output and "DDQ k=2" in output


def test_compare_by_file_with_a_flag_on_top():
    label = "[bold]$x^^$\\u001b[2J"
    Path("mine.toml").write_text(f'seeds = 9\n[[entries]]\nalgorithm = "rule"\nlabel = "{label}"')
    output = lhua("compare mine.toml --seeds 1 --dialogs 2 --eval-dialogs 2 -j 1")
    assert "[bold]$x^^$\\x1b[2J" in output
    assert set(pd.read_csv("runs/mine/results.csv")["seed"]) == {0}
    assert lhua("plot runs/mine") == "runs/mine/success.png\n"


def test_plot_draws_k_where_it_varies():
    shutil.copytree(FIXTURES / "comparison-format-1", "old")
    assert lhua("plot old --epochs").split() == ["old/success.png", "old/k.png"]
    lhua("plot old --show turns --log-x --out figure.pdf")
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert "did you mean 'LHUA'" in lhua("plot old --only lhau", 1)


def test_a_comparison_of_format_1_is_summed_up_again_and_not_mixed_with_new_runs():
    shutil.copytree(FIXTURES / "comparison-format-1", "old")
    output = lhua("summary old --report-at 6 --threshold 0.5 --out table.tex")
    assert "return at 6" in output and "dialogs to 0.5" in output
    assert "turns at 6" in Path("table.tex").read_text()
    assert "only at [0, 6, 12]" in lhua("summary old --report-at 7", 1)
    assert "didn't record failed_dialogs" in lhua("plot old --show failed", 1)
    assert "an earlier release ran it" in lhua("compare -a LHUA --out old", 1)


def test_compare_with_one_user_to_train_and_another_to_test():
    output = lhua(
        "compare -a rule,script --set script.rebook=true --env MovieBookingSlots-v0 --user chatty "
        "--eval-user hurried --baseline script --dialogs 1 --eval-dialogs 4 -j 1 --out 'my out'"
    )
    points = pd.read_csv("my out/results.csv")
    assert set(points["seed"]) == set(range(10))
    assert set(points["env"]) == {
        "MovieBookingSlots-v0 with user=chatty, tested on MovieBookingSlots-v0 with user=hurried"
    }
    assert "Paired differences from Script" in output and 'lhua plot "my out"' in output
    assert "Paired differences from rule" in lhua("summary 'my out' --baseline rule")


def test_plot_gives_each_environment_a_panel(monkeypatch):
    figures = []
    monkeypatch.setattr("sb3_lhua.experiments.plots.save_figure", lambda it, _: figures.append(it))
    ids = ["MovieBooking-v0", "TaxiBooking-v0"]
    for env in ids:
        lhua(f"compare -a rule --env {env} --seeds 1 --dialogs 1 --eval-dialogs 2 -j 1 --out {env}")
    lhua(["plot", *ids, "--panels"])
    assert [axes.get_title() for axes in figures[0].axes] == ids
    assert [text.get_text() for text in figures[0].legends[0].get_texts()] == ["rule"]


def test_sigterm_stops_a_comparison_as_ctrl_c_does():
    Path("ends.py").write_text("import signal\ndef act(_): signal.raise_signal(signal.SIGTERM)")
    assert "finished runs are kept" in lhua(
        "compare -a rule,ends:act --dialogs 1 -j 1 --out o", 130
    )
    assert set(pd.read_csv("o/results.csv")["label"]) == {"rule"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train -a LHAU", "'LHUA'"),
        ("train -a PPO", "Use lhua compare"),
        ("train --set gama=1", "'gamma'"),
        ("train --set gamma", "KEY=VALUE"),
        ("train --noise 2", "from 0 to 1"),
        ("train --domain absent.toml", "absent.toml"),
        ("train --resume", "no such run"),
        ("train --resume absent", "no run to resume"),
        ("train --eval-env TaxiBooking-v0", "differ in their slots"),
        ("train --env Mine-v0", "my_module:Mine-v0"),
        ("summary . --out table.doc", ".tex"),
        ("evaluate absent.zip", "absent.zip"),
        ("compare absent.toml", "absent.toml"),
        ("compare -a DDQ --set LHU.k=1", "not among the algorithms"),
        ("compare -a rule --seeds many", "seeds"),
        ("compare -a rule --reuse absent", "no folder absent"),
        ("plot .", "holds no comparison"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(arguments, message):
    (line,) = lhua(arguments, 1).splitlines()
    assert message in line
    assert not list(Path().iterdir())
