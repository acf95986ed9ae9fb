"""An edit to any code that a run uses never meets the old results."""

import importlib
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import pytest

import dialog_gym
import sb3_lhua
from dialog_gym.common.importing import import_object
from sb3_lhua.experiments import sources

MODULES = {
    "my_envs.py": "import gymnasium as gym\n"
    "gym.register('Mine-v0', 'dialog_gym:DialogEnv', kwargs={'domain': 'taxi', 'max_turns': 40})",
    "my_users.py": "from dialog_gym import AgendaUser\nclass Mine(AgendaUser): pass",
    "my_agents/policies.py": "def act(_):\n    from .choices import ACTION\n    return ACTION",
    "my_agents/choices.py": "ACTION = 0",
    "my_networks.py": "from sb3_lhua.user_model import networks\n"
    "class Mine(networks.MultiTaskNetwork): pass",
    "my_notes.py": "",
}


@pytest.fixture(autouse=True)
def project(monkeypatch):
    Path("my_agents").mkdir()
    for name, source in MODULES.items():
        Path(name).write_text(source)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    gym.registry.pop("Mine-v0", None)
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def edit(file):
    Path(file).write_text(Path(file).read_text() + "\nedited = True\n")


@pytest.fixture
def run(run_comparison):
    keys = {"env": "my_envs:Mine-v0", "eval_env_kwargs": {"user": "my_users:Mine"}}
    return lambda **more: run_comparison("my_agents.policies:act", **keys, **more)


@pytest.mark.parametrize("module", ["my_envs", "my_users", "my_agents.choices"])
def test_an_edit_is_noticed(run, module):
    assert run().failures == []
    edit("my_notes.py")
    assert run().unfinished == 0
    edit(module.replace(".", "/") + ".py")
    with pytest.raises(ValueError, match=f"the source of {module} has changed"):
        run()


def test_an_edit_to_a_component_is_noticed(run_comparison, quick):
    entry = {"algorithm": "DDQ", "settings": quick | {"user_network": "my_networks:Mine"}}
    assert run_comparison(entry, dialogs=1).failures == []
    edit("my_networks.py")
    with pytest.raises(ValueError, match="the source of my_networks has changed"):
        run_comparison(entry, dialogs=1)


def test_a_process_with_the_old_code_records_nothing_under_the_new(run):
    run()
    edit("my_users.py")
    (failure,) = run(out="second", reuse=["out"]).failures
    assert "other code for my_users" in failure.cause
    importlib.reload(sys.modules["my_users"])
    assert run(out="second").unfinished == 0


def test_an_id_registered_without_its_module_is_known_by_its_registration(run_comparison):
    import_object("my_envs", "module")
    run_comparison("rule", env="Mine-v0")
    gym.registry["Mine-v0"].kwargs["max_turns"] = 30
    with pytest.raises(ValueError, match="max_turns is 40 there and 30 here"):
        run_comparison("rule", env="Mine-v0")


@pytest.mark.parametrize(
    ("package", "file", "matters"),
    [(dialog_gym, "users/agenda.py", True), (sb3_lhua, "experiments/plots.py", False)],
)
def test_our_own_source_counts_where_it_can_change_a_run(monkeypatch, package, file, matters):
    name = package.__name__
    before = sources.fingerprints([name])
    shutil.copytree(package.__path__[0], "copy", ignore=shutil.ignore_patterns("*.pyc", "*.csv"))
    monkeypatch.setattr(package, "__file__", str(Path("copy/__init__.py").resolve()))
    assert sources.fingerprints([name]) == before
    edit(Path("copy", file))
    assert (sources.fingerprints([name]) != before) == matters
