import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from dialog_gym import Domain, Goal
from sb3_lhua.experiments import Results
from sb3_lhua.experiments.runs import Run

FIXTURE = Path(__file__).parents[2] / "fixtures" / "comparison-format-1"


@pytest.fixture
def attempted(monkeypatch):
    """The (algorithm, seed) of each run that is attempted."""
    seen, attempt = [], Run.attempt

    def recording(run):
        seen.append((run.algorithm, run.seed))
        return attempt(run)

    monkeypatch.setattr(Run, "attempt", recording)
    return seen


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_failed_run_loses_no_other_and_is_tried_again(
    run_comparison, own_algorithms, monkeypatch, attempted
):
    monkeypatch.setenv("TROUBLE", "out of luck")
    results = run_comparison("own_algorithms:Flaky", seeds=3)
    ((run, cause, file),) = results.failures
    assert (run, cause) == ("own_algorithms:Flaky, seed 1", "RuntimeError: out of luck")
    assert "Traceback" in file.read_text()
    assert set(pd.read_csv("out/results.csv")["seed"]) == {0, 2}

    monkeypatch.delenv("TROUBLE")
    results = run_comparison("own_algorithms:Flaky", seeds=3)
    assert [seed for _, seed in attempted] == [0, 1, 2, 1]
    assert (results.failures, results.unfinished, file.exists()) == ([], 0, False)


def test_an_interrupted_comparison_goes_on(run_comparison, own_algorithms, monkeypatch, attempted):
    monkeypatch.setenv("TROUBLE", "interrupt")
    with pytest.raises(KeyboardInterrupt):
        run_comparison("own_algorithms:Flaky", seeds=3)
    assert Results("out").unfinished == 2
    monkeypatch.delenv("TROUBLE")
    assert run_comparison("own_algorithms:Flaky", seeds=3).unfinished == 0
    assert [seed for _, seed in attempted] == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"eval_dialogs": 9}, "rule eval_dialogs is 8 there and 9 here"),
        ({"seeds": 2}, "seed 1 is only here"),
        ({"env_kwargs": {"goals": "test"}}, "goals is only here"),
    ],
)
def test_a_folder_with_other_settings_is_left_alone(run_comparison, change, message):
    run_comparison("rule")
    before = contents("out")
    with pytest.raises(ValueError, match=message):
        run_comparison("rule", **change)
    assert contents("out") == before


def test_a_changed_table_is_a_different_comparison(run_comparison):
    def domain(price):
        rows = [{"city": "Oslo", "price": price}]
        return {"domain": Domain(rows=rows, ask=["city"], answer=["price"], goals=[goal])}

    goal = Goal({"city": "Oslo"})
    run_comparison("rule", env_kwargs=domain("9"))
    assert run_comparison("rule", env_kwargs=domain("9")).unfinished == 0
    with pytest.raises(ValueError, match="env kwargs domain is"):
        run_comparison("rule", env_kwargs=domain("10"))


def test_an_edited_class_is_a_different_comparison(run_comparison, own_algorithms):
    run_comparison("own_algorithms:Spy")
    with Path(own_algorithms.__file__).open("a") as source:
        source.write("edited = True\n")
    with pytest.raises(ValueError, match="source of own_algorithms has changed"):
        run_comparison("own_algorithms:Spy")


def test_someone_elses_results_are_not_overwritten(run_comparison):
    Path("out").mkdir()
    Path("out/results.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"already holds results\.csv"):
        run_comparison("rule")
    assert contents("out") == {Path("out/results.csv"): b"mine"}


def test_a_folder_has_one_writer(run_comparison):
    Path("out").mkdir()
    with FileLock("out/.comparison.json.lock"), pytest.raises(OSError, match="is in use"):
        run_comparison("rule")
    assert not Path("out/comparison.json").exists()


def test_identical_runs_are_reused_under_any_label(run_comparison, attempted):
    run_comparison("rule", seeds=2, out="all/first")
    renamed = {"algorithm": "rule", "label": "renamed"}
    results = run_comparison(renamed, seeds=[1, 2], out="second", reuse=["all"])
    run_comparison("rule", seeds=1, eval_dialogs=9, out="third", reuse=["all"])
    assert [seed for _, seed in attempted] == [0, 1, 2, 0]
    assert set(results.points["seed"]) == {1, 2}


def test_a_new_threshold_needs_no_new_run(run_comparison, attempted):
    run_comparison("rule")
    run_comparison("rule", threshold=0.1)
    assert len(attempted) == 1
    assert "dialogs to 0.1" in Path("out/summary.md").read_text()


def test_settings_and_versions_are_recorded(run_comparison, quick):
    run_comparison({"algorithm": "DDQ", "settings": quick})
    (file,) = Path("out/runs").iterdir()
    record = json.loads(file.read_text())
    assert record["run"]["settings"].keys() > {*quick, "gamma", "learning_rate"}
    assert {"python", "torch", "stable-baselines3", "sb3-lhua"} <= record["versions"].keys()


def test_labels_stay_text_in_spreadsheets_and_markdown(run_comparison):
    run_comparison({"algorithm": "rule", "label": "=SUM(A1)|<b>"}, env_kwargs={"max_turns": 2})
    for name in ("results.csv", "summary.csv"):
        assert set(pd.read_csv(Path("out", name))["label"]) == {"'=SUM(A1)|<b>"}
    assert set(pd.read_csv("out/results.csv")["mean_return"]) == {-3}
    assert r"=SUM(A1)\|\<b\>" in Path("out/summary.md").read_text()


def test_format_1_still_opens():
    results = Results(FIXTURE)
    assert results.points.groupby("label")["real_dialogs"].agg(list).to_dict() == {
        "LHUA": [0, 6, 12] * 2
    }
    assert set(results.summary()["seeds"]) == {2}


@pytest.mark.parametrize("pattern", ["comparison.json", "runs/*.json"])
def test_a_newer_or_cut_off_file_is_refused(pattern):
    file = next(Path(shutil.copytree(FIXTURE, "copy")).glob(pattern))
    text = file.read_text()
    file.write_text(text.replace('"format": 1', '"format": 3'))
    with pytest.raises(ValueError, match=r"has format 3.*upgrade"):
        Results("copy")
    file.write_text(text[:100])
    with pytest.raises(ValueError, match=f"{file.name} is damaged"):
        Results("copy")
