"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Lowest first. A module belongs to the longest name that it lies under.
LAYERS = (
    "dialog_gym.common",
    "dialog_gym.acts",
    "dialog_gym.goals",
    "dialog_gym.domains",
    "dialog_gym.dialogs",
    "dialog_gym.logs",
    "dialog_gym.text",
    "dialog_gym.users",
    "dialog_gym.envs",
    "dialog_gym",
    "sb3_lhua",
    "sb3_lhua.replay",
    "sb3_lhua.callbacks",
    "sb3_lhua.q_learning",
    "sb3_lhua.user_model",
    "sb3_lhua.planning",
    "sb3_lhua.saving",
    "sb3_lhua.algorithms",
    "sb3_lhua.assistant",
    "sb3_lhua.experiments",
    "sb3_lhua.cli",
)


def layer_of(module):
    inside = [layer for layer in LAYERS if f"{module}.".startswith(f"{layer}.")]
    return LAYERS.index(max(inside, key=len)) if inside else -1


def imported_by(node):
    """The modules that a syntax tree imports when it runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


def test_no_module_imports_from_a_higher_layer():
    imports = [
        (".".join(path.relative_to(ROOT).with_suffix("").parts), imported)
        for package in ("dialog_gym", "sb3_lhua")
        for path in (ROOT / package).rglob("*.py")
        for imported in imported_by(ast.parse(path.read_bytes()))
    ]
    assert ("dialog_gym.envs.env", "dialog_gym.dialogs.dialog.Dialog") in imports
    assert [pair for pair in imports if layer_of(pair[0]) < layer_of(pair[1])] == []


def test_dialog_gym_runs_without_torch():
    program = """
import sys, gymnasium as gym
env = gym.make("dialog_gym:MovieBooking-v0")
env.reset()
env.step(0)
print([name for name in ("torch", "stable_baselines3") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
