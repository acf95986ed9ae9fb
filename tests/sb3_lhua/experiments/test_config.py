from pathlib import Path

import pytest

from sb3_lhua.experiments import Comparison
from sb3_lhua.experiments.preparing import list_runs

ROOT = Path(__file__).parents[3]
PAPER_CONFIGS = ROOT / "examples/configs/paper"


def test_entries_inherit_override_and_expand():
    comparison = Comparison(
        env_kwargs={"goals": "train"},
        dialogs=20,
        eval_at=[5, 10, 99],
        entries=[
            {"algorithm": "LHU", "label": "k is {k}", "grid": {"k": [6, 8], "delta": [0.1]}},
            {"algorithm": "PPO", "dialogs": 90, "eval_every": 40, "env_kwargs": {"max_turns": 9}},
        ],
    )
    six, eight, ppo = comparison.curves()
    assert [six.label, eight.label, ppo.label] == ["k is 6 delta=0.1", "k is 8 delta=0.1", "PPO"]
    assert eight.settings == {"k": 8, "delta": 0.1}
    assert ppo.env_kwargs == {"goals": "train", "max_turns": 9}
    assert six.points(report_at=[7, 50]) == (5, 7, 10, 20)
    assert ppo.points(report_at=[7, 50]) == (0, 7, 40, 50, 80, 90)


def test_every_entry_runs_on_every_task():
    comparison = Comparison(
        env_kwargs={"goals": "train"},
        tasks=[
            {"label": "a", "env_kwargs": {"user": "chatty"}, "dialogs": 9},
            {"label": "b", "eval_env": "MovieBookingPeople-v0"},
        ],
        entries=["rule", {"algorithm": "PPO", "task": "a", "dialogs": 90}],
    )
    assert [
        (it.task, it.label, it.dialogs, it.env_kwargs, it.eval_env) for it in comparison.curves()
    ] == [
        ("a", "rule", 9, {"goals": "train", "user": "chatty"}, None),
        ("a", "PPO", 90, {"goals": "train", "user": "chatty"}, None),
        ("b", "rule", 350, {"goals": "train"}, "MovieBookingPeople-v0"),
    ]


def test_input_files_are_relative_to_the_config(tmp_path):
    file = tmp_path / "study" / "mine.toml"
    file.parent.mkdir()
    text = 'env_kwargs.domain = "clinic.toml"\r\nentries = ["rule"]\r\nseeds = [7, 3]\r\n'
    file.write_text(text, "utf-8-sig")
    comparison = Comparison.read(file)
    assert comparison.env_kwargs == {"domain": str(tmp_path / "study" / "clinic.toml")}
    assert (comparison.seeds, comparison.out) == ([7, 3], Path("runs/mine"))


@pytest.mark.parametrize(
    ("entries", "keys", "message"),
    [
        (["rule", "LHAU"], {}, "Unknown algorithm 'LHAU' .did you mean .*'LHUA'"),
        (["rule", "nowhere:Thing"], {}, "Can't import the algorithm 'nowhere:Thing'"),
        (["pathlib.Path"], {}, "not a Stable-Baselines3 algorithm"),
        ([{"algorithm": "DDQ", "settings": {"gama": 1}}], {}, "DDQ: .*'gama'.*'gamma'"),
        ([{"algorithm": "DDQ", "grid": {"k": [1, -1]}}], {}, "DDQ k=-1: "),
        ([{"algorithm": "DDQ", "settings": {"seed": 1}}], {}, "seed is not one of the settings"),
        ([{"algorithm": "PPO", "settings": {"gama": 1}}], {}, "'gama' .did you mean 'gamma'"),
        ([{"algorithm": "A2C", "settings": {"policy_kwargs": {"net_arc": []}}}], {}, "net_arc"),
        ([{"algorithm": "DQN", "preset": "paper"}], {}, "The paper has no settings"),
        ([{"algorithm": "rule", "lable": "x"}], {}, "entries no. 1: .*did you mean 'label'"),
        (["rule", "rule"], {}, "Two entries are called 'rule'"),
        (["rule"], {"sedes": 2}, "did you mean 'seeds'"),
        (["rule"], {"seeds": [1, 1]}, "A seed is repeated"),
        (["rule"], {"seeds": 10**12}, "past the limit of 10000 runs"),
        (["rule"], {"dialogs": 0}, "dialogs=0 is refused: .*greater than or equal to 1"),
        (["rule"], {"eval_at": [1]}, "not both"),
        (["rule"], {"report_at": [99]}, "past the budget"),
        (["rule"], {"env": "MovieBookin-v0"}, "Did you mean: `MovieBooking`"),
        (["rule"], {"env": "CartPole-v1"}, "not a dialog environment"),
        (["rule"], {"env_kwargs": {"gaols": "test"}}, "did you mean 'goals'"),
        (["rule"], {"eval_env_kwargs": {"actions": "slots"}}, "evaluation differ in their actions"),
        (["rule"], {"eval_env": "TaxiBooking-v0"}, "evaluation differ in their slots"),
        (["rule"], {"baseline": "rules"}, "Unknown curve 'rules'"),
        (["rule"], {"tasks": [{"label": "a"}] * 2}, "Two tasks are called 'a'"),
        (["rule"], {"tasks": [{"env": "TaxiBooking-v0"}]}, "label' is missing"),
        ([{"algorithm": "rule", "task": "b"}], {"tasks": [{"label": "a"}]}, "Unknown task 'b'"),
        ([{"algorithm": "Script", "settings": {"rebok": True}}], {}, "did you mean 'rebook'"),
        ([{"algorithm": "Script", "settings": {"read_back": "often"}}], {}, "read_back='often'"),
        ([{"algorithm": "best-script", "settings": {"by": "luck"}}], {}, "by='luck'"),
        ([{"algorithm": "rule", "settings": {"k": 1}}], {}, "takes no settings"),
        (
            [{"algorithm": "DDQ", "settings": {"planner": "no:Such"}}],
            {},
            "Can't import the planner",
        ),
        (["os:getcwd"], {}, "must take one observation"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(run_comparison, entries, keys, message):
    with pytest.raises(ValueError, match=message):
        run_comparison(*entries, **keys)
    assert not Path("out").exists()


def test_the_example_in_the_docs_can_be_planned(shared):
    page = (ROOT / "docs/comparing.md").read_text("utf-8")
    Path("study.toml").write_text(page.split("```toml")[1].split("```")[0])
    labels = ["LHUA", "LHUA under noise", "LHU, k = 6", "LHU, k = 10", "DQN-tuned"]
    assert list(map(str, list_runs(Comparison.read("study.toml")))) == labels
    Path("tasks.toml").write_text(page.split("```toml")[2].split("```")[0])
    assert len(list_runs(Comparison.read("tasks.toml"))) == 6


def test_the_paper_configs_share_their_runs(shared):
    keys = {
        file.stem: {
            str(name): [run.key for run in runs]
            for name, runs in list_runs(Comparison.read(file)).items()
        }
        for file in PAPER_CONFIGS.glob("*.toml")
    }
    assert keys["coordinator"]["LHUA"] == keys["baselines"]["LHUA"] == keys["ablations"]["LHUA"]
    assert keys["ablations"]["LHU"] in keys["fixed-k"].values()
    assert len({key for curve in keys.pop("readings").values() for key in curve}) == 5 * 5
    distinct = {key for config in keys.values() for curve in config.values() for key in curve}
    baselines = ["DDQ", "D3Q", "Switch-DDQ", "S-HER", "T-HER", "DQN", "LHU"]
    assert len(distinct) == 5 * len(["LHUA", *baselines, 6, 8, 12, 14, 16])
