import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

from dialog_gym import AgendaUser
from sb3_lhua.saving.env_spec import env_spec_of, remake_env, spec_from_stored, spec_to_store
from sb3_lhua.saving.locating import find_model

MODEL = Path("runs/a/model.zip")


def touch(*files):
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


def spec_of(**kwargs):
    return env_spec_of(DummyVecEnv([lambda: gym.make("MovieBooking-v0", **kwargs)]))


@pytest.fixture(params=["format 1", "now"])
def domain_found(request, tmp_path):
    """Where a model at some place finds the domain that it was saved with in ``first``."""
    domain = tmp_path / "first/data/domain.toml"
    touch(domain, tmp_path / "first" / MODEL)
    stored = {"id": "DialogDomain-v0", "kwargs": {"domain": str(domain)}}
    if request.param == "now":
        stored = spec_to_store(stored, tmp_path / "first" / MODEL)

    def found(model):
        touch(tmp_path / model)
        spec = spec_from_stored(stored, tmp_path / model)
        return Path(spec["kwargs"]["domain"]).relative_to(tmp_path).as_posix()

    return found


@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_project_uses_the_files_that_came_with_it(tmp_path, domain_found, transfer):
    transfer(tmp_path / "first", tmp_path / "deep/second")
    assert domain_found("deep/second" / MODEL) == "deep/second/data/domain.toml"


def test_a_namesake_never_replaces_the_domain(tmp_path, domain_found):
    touch(tmp_path / "first/domain.toml", tmp_path / "first/runs/a/domain.toml")
    touch(tmp_path / "elsewhere/domain.toml")
    assert domain_found("first" / MODEL) == "first/data/domain.toml"
    assert domain_found("elsewhere/agent.zip") == "first/data/domain.toml"


def test_a_path_from_windows_is_found_by_its_tail(tmp_path):
    touch(domain := tmp_path / "data/domain.toml")
    stored = {"kwargs": {"domain": r"C:\Users\me\project\data\domain.toml"}}
    assert spec_from_stored(stored, tmp_path / MODEL)["kwargs"]["domain"] == str(domain)


def test_a_class_is_recorded_by_its_import_path():
    spec = json.loads(json.dumps(spec_of(user=AgendaUser, max_turns=np.int64(30))))
    assert spec["kwargs"]["user"] == "dialog_gym.users.agenda:AgendaUser"
    assert remake_env(spec, MODEL).unwrapped.task.max_turns == 30


def test_an_object_must_be_given_again_and_the_rest_is_kept():
    spec = spec_of(user=AgendaUser(), max_turns=30)
    with pytest.raises(ValueError, match="doesn't record its environment's user"):
        remake_env(spec, MODEL)
    assert remake_env(spec, MODEL, user="chatty").unwrapped.task.max_turns == 30


def test_a_model_is_found_by_any_of_its_names(tmp_path):
    touch(*(tmp_path / name for name in (MODEL, "bot.v1.zip", "bot.v2", "agent.zip")))
    names = ["runs/a", "bot.v1", "bot.v2", "agent", "agent.zip", "new"]
    found = [find_model(tmp_path / name).name for name in names]
    assert found == ["model.zip", "bot.v1.zip", "bot.v2", "agent.zip", "agent.zip", "new.zip"]
