"""A user's own classes, in the current folder, work in every command by their import paths."""

import json
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from sb3_lhua.algorithms.with_env import load_with_env
from tests.sb3_lhua.cli.commands import QUICK, lhua, small_and_in_scratch_folder  # noqa: F401

MINE = """
import gymnasium as gym
from torch import nn

from dialog_gym import AgendaUser, Verdict
from dialog_gym.dialogs.actions import SlotActions
from dialog_gym.dialogs.observations import NativeEncoder
from sb3_lhua import DDQ
from sb3_lhua.planning.planner import Planner
from sb3_lhua.user_model.networks import MultiTaskNetwork


class Algorithm(DDQ):
    def __init__(self, *args, flavour="plain", **kwargs):
        super().__init__(*args, **kwargs)
        self.flavour = flavour


class QNetwork(nn.Linear):
    def __init__(self, layout):
        super().__init__(layout.size, len(layout.actions))


class Rude(AgendaUser):
    def reply(self, act):
        return Verdict.FAILURE


class UserNetwork(MultiTaskNetwork): pass
class MyPlanner(Planner): pass
class Actions(SlotActions): pass
class Encoder(NativeEncoder): pass


gym.register("Mine-v0", "dialog_gym:DialogEnv", kwargs={"domain": "taxi", "user": AgendaUser()})
"""
FLAGS = (
    f"{QUICK} --dialogs 3 -a mine:Algorithm --set flavour=mint --set k=1 "
    "--set q_network=mine:QNetwork --set user_network=mine:UserNetwork "
    "--set planner=mine:MyPlanner --env mine:Mine-v0 -e actions=mine:Actions "
    "-e observation=mine:Encoder --eval-user mine:Rude"
)


def forget_the_module():
    sys.modules.pop("mine", None)
    gym.registry.pop("Mine-v0", None)


@pytest.fixture(autouse=True)
def own_module(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    yield
    forget_the_module()


def test_they_train_resume_and_are_evaluated():
    lhua(f"train {FLAGS} --out run")
    forget_the_module()
    output = lhua("train --resume run --dialogs 4")
    forget_the_module()
    figures = lhua("evaluate run --dialogs 16")
    assert figures.startswith("Algorithm after 4 real dialogs") and figures in output

    forget_the_module()
    model, env = load_with_env(shutil.copy("run/model.zip", "alone.zip"))
    task = env.unwrapped.task
    parts = model, model.q_net, model.user_model, model.planner, task.actions, task.encoder
    assert {type(part).__module__ for part in parts} == {"mine"}
    assert model.flavour == "mint"


def test_they_are_compared_in_worker_processes():
    assert "mine:Algorithm" in lhua(f"compare {FLAGS} --seeds 1 --eval-dialogs 2 -j 2 --out out")
    (curve,) = json.loads(Path("out/comparison.json").read_text())["curves"].values()
    assert list(curve["code"]) == ["dialog_gym", "sb3_lhua", "mine"]
    assert curve["settings"]["flavour"] == "mint"
