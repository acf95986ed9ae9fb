"""Training one model in a folder of its own, so that it can be stopped and taken up again."""

import itertools
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import pandas as pd
from tqdm.auto import tqdm

from sb3_lhua.algorithms import ALGORITHMS, DialogDQN, load_model
from sb3_lhua.experiments.config import round_step
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.envs import check_same_task, default_id, make_env
from sb3_lhua.experiments.learners import DialogLearner, find_learner
from sb3_lhua.experiments.plots import plot_curves, save_figure
from sb3_lhua.experiments.recorders import EpochRecorder
from sb3_lhua.experiments.runs import finish_importing_torch, versions
from sb3_lhua.experiments.storage import (
    MODEL_FILE,
    RUNS,
    first_difference,
    read_record,
    write_csv,
    write_record,
)

RECORD_FILE = "training.json"
CURVE_FILE = "curve.csv"
PICTURE_FILE = "curve.png"
CHECKPOINT_SECONDS = 15.0
EVAL_DIALOGS = 128
PAPER_EPOCHS = 250


@dataclass(frozen=True)
class Recipe:
    """What to train. A name or budget left out is filled in when the training begins."""

    algorithm: str = "LHUA"
    env: str = ""
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    eval_env_kwargs: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    paper: bool = False
    seed: int = 0
    dialogs: int = 0

    def make_envs(self) -> tuple[gym.Env, gym.Env]:
        env = make_env(self.env, self.env_kwargs)
        eval_env = make_env(self.env, self.env_kwargs | self.eval_env_kwargs)
        check_same_task(env, eval_env)
        return env, eval_env


class Training(EpochRecorder):
    """A model, its learning curve and their folder. It is its own callback."""

    def __init__(self, folder: Path, recipe: Recipe, model: DialogDQN, eval_env: gym.Env) -> None:
        at = {*range(0, recipe.dialogs, round_step(recipe.dialogs)), recipe.dialogs}
        finish_importing_torch()
        super().__init__(Curve(eval_env, at, EVAL_DIALOGS, recipe.seed))
        self.folder = folder
        self.recipe = recipe
        self.model = model
        self._stop_requested = False

    @classmethod
    def begin(cls, recipe: Recipe, folder: Path | None = None) -> "Training":
        """Build the model and take a folder: by default, a new one under ``runs/``."""
        learner = find_learner(recipe.algorithm)
        if not isinstance(learner, DialogLearner) or learner.name not in ALGORITHMS:
            raise ValueError(
                f"lhua train takes {', '.join(ALGORITHMS)}. Use lhua compare for {learner.name}."
            )
        recipe = replace(
            recipe, algorithm=learner.name, env=recipe.env or default_id(recipe.env_kwargs)
        )
        env, eval_env = recipe.make_envs()
        settings = learner.resolve(recipe.settings, recipe.paper, env).given
        model = learner.algorithm("MlpPolicy", env, seed=recipe.seed, **settings)
        budget = (
            model.settings.warm_start_dialogs + PAPER_EPOCHS
            if recipe.paper
            else model.default_dialogs
        )
        recipe = replace(recipe, dialogs=recipe.dialogs or budget)
        if folder is None:
            folder = _new_folder(f"{recipe.algorithm}-{recipe.env}")
        elif any(
            (folder / name).exists() for name in (RECORD_FILE, MODEL_FILE, CURVE_FILE, PICTURE_FILE)
        ):
            raise ValueError(f"{folder} already holds a run: add --resume, or choose another --out")
        training = cls(folder, recipe, model, eval_env)
        training.save()
        return training

    @classmethod
    def resume(cls, given: Mapping[str, Any], folder: Path | None = None) -> "Training":
        """Take up a folder's training: by default, the latest under ``runs/`` that fits.

        :param given: Fields of ``Recipe``. They must agree with the folder's, but for ``dialogs``.
        """
        folder = folder or _latest_folder(given)
        if not (folder / RECORD_FILE).is_file():
            raise ValueError(f"{folder} holds no run to resume: it has no {RECORD_FILE}")
        record = read_record(folder / RECORD_FILE)
        if conflict := _conflict(record["recipe"], given):
            raise ValueError(f"{folder} holds a different run ({conflict})")
        recipe = Recipe(**record["recipe"])
        recipe = replace(recipe, dialogs=given.get("dialogs", recipe.dialogs))
        env, eval_env = recipe.make_envs()
        model = load_model(folder / MODEL_FILE, env)
        if recipe.dialogs < model.real_dialogs:
            raise ValueError(
                f"{folder} has had {model.real_dialogs} dialogs already, and --dialogs is the total"
            )
        training = cls(folder, recipe, model, eval_env)
        training.curve.continue_from(record["points"])
        return training

    def run(self) -> None:
        """Learn to the budget, or until ``request_stop`` or Ctrl-C. Then save, either way."""
        done, budget = self.model.real_dialogs, self.recipe.dialogs
        with tqdm(desc=str(self.folder), total=budget, initial=done, unit="dialog") as self._bar:
            self._saved_at = time.monotonic()
            if done < budget:
                with suppress(KeyboardInterrupt):
                    self.model.learn(
                        total_dialogs=budget - done, callback=self, reset_num_timesteps=not done
                    )
        self.save()
        if self.curve.points:
            points = pd.DataFrame(self.curve.points)
            write_csv(self.folder / CURVE_FILE, points)
            labelled = points.assign(label=self.recipe.algorithm, seed=self.recipe.seed)
            save_figure(plot_curves(labelled, title=self.recipe.env), self.folder / PICTURE_FILE)

    def request_stop(self) -> None:
        self._stop_requested = True

    def save(self) -> None:
        # The model goes first, so that the curve never runs ahead of it.
        self.model.save(self.folder / MODEL_FILE)
        record = {
            "recipe": asdict(self.recipe),
            "versions": versions(),
            "points": self.curve.points,
        }
        write_record(self.folder / RECORD_FILE, record)
        self._saved_at = time.monotonic()

    def on_epoch_end(self) -> None:
        super().on_epoch_end()
        if self.curve.points:
            self._bar.set_postfix_str(f"success {self.curve.points[-1]['success']:.2f}", False)
        self._bar.update(self.model.real_dialogs - self._bar.n)

    def _on_rollout_start(self) -> None:
        # Between two dialogs, a saved model goes on exactly as an unbroken one does.
        if self._stop_requested:
            raise KeyboardInterrupt
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self.save()


def _new_folder(name: str) -> Path:
    name = re.sub(r"[^\w.-]", "-", name)
    for number in itertools.count(1):
        folder = RUNS / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder


def _latest_folder(given: Mapping[str, Any]) -> Path:
    for file in sorted(RUNS.glob(f"*/{RECORD_FILE}"), key=os.path.getmtime, reverse=True):
        if not _conflict(read_record(file)["recipe"], given):
            return file.parent
    raise ValueError(f"There is no such run under {RUNS}/ to resume: name its folder")


def _conflict(saved: Mapping[str, Any], given: Mapping[str, Any]) -> str | None:
    asked = {name: value for name, value in given.items() if name != "dialogs"}
    if "algorithm" in asked:
        asked["algorithm"] = find_learner(asked["algorithm"]).name
    return first_difference({name: saved[name] for name in asked}, asked)
