"""The suite's config and its wide table stay usable."""

from pathlib import Path

import gymnasium as gym

from dialog_gym.scripted import Script, score
from sb3_lhua.experiments import Comparison
from sb3_lhua.experiments.preparing import list_runs

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_every_entry_of_the_suite_can_run_on_every_task(shared):
    suite = Comparison.read(EXAMPLES / "configs" / "suite.toml")
    assert len(suite.tasks) == 8
    assert len(list_runs(suite.model_copy(update={"seeds": [0]}))) == 8 * len(suite.entries)


def test_the_wide_table_s_goals_can_all_be_met_within_the_limit():
    env = gym.make("DialogDomain-v0", domain=EXAMPLES / "flats" / "domain.toml", actions="slots")
    assert len(env.unwrapped.task.domain.ask) == 17
    assert score(env, Script().policy(env), 200).success == 1
