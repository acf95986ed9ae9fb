"""Training one model in a folder of its own, so that it can be stopped and taken up again."""

import itertools
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import gymnasium as gym
import pandas as pd
from tqdm.auto import tqdm

from dialog_gym.common.files import sole_writer
from sb3_lhua.algorithms import ALGORITHMS, DialogDQN, load_model, saved_description
from sb3_lhua.experiments.catalogue import find_contender
from sb3_lhua.experiments.config import round_step
from sb3_lhua.experiments.contenders import qualified
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.envs import check_same_task, in_words
from sb3_lhua.experiments.learners import DialogLearner, with_preset
from sb3_lhua.experiments.plots import plot_curves, save_figure
from sb3_lhua.experiments.recipes import RECORD_FILE, Recipe, latest_run, read_run, write_run
from sb3_lhua.experiments.recorders import EpochRecorder
from sb3_lhua.experiments.runs import finish_importing_torch, versions
from sb3_lhua.experiments.storage import RUNS, write_text
from sb3_lhua.experiments.tables import to_csv
from sb3_lhua.experiments.tensorboard import TensorBoardLog
from sb3_lhua.saving.env_spec import default_id, make_env, remake_env
from sb3_lhua.saving.locating import MODEL_FILE

CURVE_FILE = "curve.csv"
PICTURE_FILE = "curve.png"
CHECKPOINT_SECONDS = 15.0
EVAL_DIALOGS = 128
PAPER_EPOCHS = 250


class Training(EpochRecorder):
    """A model, its learning curve and their folder. It is its own callback.

    ``begin`` and ``resume`` are context managers. Inside them, no other process can write the run.
    """

    def __init__(self, folder: Path, recipe: Recipe, model: DialogDQN, eval_env: gym.Env) -> None:
        at = {*range(0, recipe.dialogs, round_step(recipe.dialogs)), recipe.dialogs}
        finish_importing_torch()
        super().__init__(Curve(eval_env, at, EVAL_DIALOGS, recipe.seed))
        self.folder = folder
        self.recipe = recipe
        self.model = model
        self.label = qualified(recipe.algorithm, model.settings.use_masks, dict(model.settings))
        self._stop_requested = False

    @classmethod
    @contextmanager
    def begin(cls, recipe: Recipe, folder: Path | None = None) -> Iterator[Self]:
        """Build the model and take a folder, which by default is a new one under ``runs/``."""
        name = find_contender(recipe.algorithm).name
        recipe = replace(recipe, algorithm=name, env=recipe.env or default_id(recipe.env_kwargs))
        env = make_env(recipe.env, recipe.env_kwargs)
        eval_env, model = _eval_env(recipe, env), _new_model(recipe, env)
        paper_budget = model.settings.warm_start_dialogs + PAPER_EPOCHS
        budget = recipe.dialogs or (paper_budget if recipe.paper else model.default_dialogs)
        folder = folder or _new_folder(f"{recipe.algorithm}-{recipe.env}")
        with sole_writer(folder / MODEL_FILE):
            files = (RECORD_FILE, MODEL_FILE, CURVE_FILE, PICTURE_FILE)
            if any((folder / file).exists() for file in files):
                raise ValueError(
                    f"{folder} already holds a run: add --resume, or choose another --out"
                )
            training = cls(folder, replace(recipe, dialogs=budget), model, eval_env)
            training._write_record()
            yield training

    @classmethod
    @contextmanager
    def resume(cls, given: Mapping[str, Any], folder: Path | None = None) -> Iterator[Self]:
        """Take up a folder's training, by default the latest under ``runs/`` that fits.

        :param given: Fields of ``Recipe``. They must agree with the folder's, but for ``dialogs``.
        """
        if "algorithm" in given:
            given = {**given, "algorithm": find_contender(given["algorithm"]).name}
        folder = folder or latest_run(given)
        read_run(folder)  # Taking the lock would create a folder whose name is misspelt.
        with sole_writer(folder / MODEL_FILE):
            recorded, record = read_run(folder)
            try:
                recipe = recorded.resumed_with(given)
            except ValueError as error:
                raise ValueError(f"{folder} holds a different run ({error})") from None
            model, env = _model_so_far(
                recipe, folder / MODEL_FILE, has_begun=bool(record["points"])
            )
            if recipe.dialogs < model.real_dialogs:
                raise ValueError(
                    f"{folder} has had {model.real_dialogs} dialogs already, "
                    "and --dialogs is the total"
                )
            training = cls(folder, recipe, model, _eval_env(recipe, env))
            training.curve.continue_from(record["points"])
            if model.real_dialogs:
                is_counted = record.get("real_dialogs") == model.real_dialogs
                training.failed_dialogs = record["failed_dialogs"] if is_counted else None
            # The new budget is on record before anything can interrupt the work.
            training._write_record()
            if recipe.env_kwargs != recorded.env_kwargs:
                training.save()  # The model, too, records where its domain is.
            yield training

    def run(self) -> None:
        """Learn until the budget is spent, or until ``request_stop`` or Ctrl-C. Then save."""
        done, budget = self.model.real_dialogs, self.recipe.dialogs
        with tqdm(desc=str(self.folder), total=budget, initial=done, unit="dialog") as self._bar:
            if done < budget:
                self._saved_at = time.monotonic()
                with self._tensorboard(), suppress(KeyboardInterrupt):
                    self.model.learn(
                        total_dialogs=budget - done, callback=self, reset_num_timesteps=not done
                    )
                self.save()
        if self.curve.points:
            points = pd.DataFrame(self.curve.points)
            write_text(self.folder / CURVE_FILE, to_csv(points))
            labelled = points.assign(label=self.label, seed=self.recipe.seed)
            figure = plot_curves(labelled, title=in_words(*self.recipe.tested_on))
            save_figure(figure, self.folder / PICTURE_FILE)

    def request_stop(self) -> None:
        """Have the training stop before its next real dialog."""
        self._stop_requested = True

    def save(self) -> None:
        """Write the model and the run's record."""
        # The model goes first, so that the curve never runs ahead of it.
        self.model.save(self.folder / MODEL_FILE)
        self._write_record()
        self._saved_at = time.monotonic()

    def on_epoch_end(self) -> None:
        super().on_epoch_end()
        if self.curve.points:
            self._bar.set_postfix_str(f"success {self.curve.points[-1]['success']:.2f}", False)
        self._bar.update(self.model.real_dialogs - self._bar.n)

    def _on_rollout_start(self) -> None:
        # A model that is saved between two dialogs goes on exactly as an unbroken one does.
        if self._stop_requested:
            raise KeyboardInterrupt
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self.save()

    def _write_record(self) -> None:
        progress = {
            "versions": versions(),
            "real_dialogs": self.model.real_dialogs,
            "failed_dialogs": self.failed_dialogs,
            "points": self.curve.points,
        }
        write_run(self.folder, self.recipe, progress)

    @contextmanager
    def _tensorboard(self) -> Iterator[None]:
        model = self.model
        if model.tensorboard_log:
            self.curve.log = TensorBoardLog(
                model.tensorboard_log,
                self.label,
                self.recipe.seed,
                model.verbose,
                resumes=bool(model.real_dialogs),
            )
            model.set_logger(self.curve.log.logger)
        try:
            yield
        finally:
            if self.curve.log:
                self.curve.log.close()


def _new_model(recipe: Recipe, env: gym.Env) -> DialogDQN:
    learner = find_contender(recipe.algorithm)
    if not isinstance(learner, DialogLearner):
        raise ValueError(
            f"lhua train takes {', '.join(ALGORITHMS)} or a subclass of one. "
            f"Use lhua compare for {learner.name}."
        )
    return learner.build(env, with_preset(recipe.settings, recipe.paper), recipe.seed)


def _model_so_far(recipe: Recipe, file: Path, has_begun: bool) -> tuple[DialogDQN, gym.Env]:
    """Return a run's model and its training env. A run that was killed early has no model yet."""
    spec = {"id": recipe.env, "kwargs": recipe.env_kwargs}
    if not (has_begun or file.exists()):
        env = remake_env(spec, file)
        return _new_model(recipe, env), env
    recorded = saved_description(file)["env_spec"] or {}
    env = remake_env(spec | {key: recorded[key] for key in recorded.keys() & {"table"}}, file)
    model = load_model(file, env)
    # Until it has had a dialog, a model may still need the files that only the recipe can find.
    return model if model.real_dialogs else _new_model(recipe, env), env


def _eval_env(recipe: Recipe, env: gym.Env) -> gym.Env:
    eval_env = make_env(*recipe.tested_on)
    check_same_task(env, eval_env)
    return eval_env


def _new_folder(name: str) -> Path:
    name = re.sub(r"[^\w.-]", "-", name)
    for number in itertools.count(1):
        folder = RUNS / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder
