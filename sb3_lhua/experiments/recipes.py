"""What ``lhua train`` was asked to train, and the record of it in the run's folder."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from sb3_lhua.experiments.envs import env_for_testing
from sb3_lhua.experiments.storage import RUNS, first_difference, read_record, write_record
from sb3_lhua.saving.locating import MODEL_FILE, names_a_file, relative_paths, relocated

RECORD_FILE = "training.json"


@dataclass(frozen=True)
class Recipe:
    """What to train. An id or a budget that is left out is filled in when the training begins."""

    algorithm: str = "LHUA"
    env: str = ""
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    eval_env: str | None = None
    eval_env_kwargs: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    paper: bool = False
    seed: int = 0
    dialogs: int = 0

    @property
    def tested_on(self) -> tuple[str, dict[str, Any]]:
        """The id and the arguments of the environment to evaluate on."""
        return env_for_testing(self.env, self.env_kwargs, self.eval_env, self.eval_env_kwargs)

    def resumed_with(self, given: Mapping[str, Any]) -> Self:
        """Return the recipe with a new budget, and with the new places of any files that are lost.

        :param given: Fields of a recipe. Those that may not change must agree with this one's.
        """
        recipe = replace(self, dialogs=given.get("dialogs", self.dialogs))
        for name, asked in given.items():
            own = getattr(recipe, name)
            if isinstance(own, dict):
                lost = {key: asked[key] for key in asked if _is_lost(key, own.get(key))}
                moved: dict[str, Any] = {name: own | lost}
                recipe = replace(recipe, **moved)
                own = {key: value for key, value in moved[name].items() if key in asked}
            if difference := first_difference({name: own}, {name: asked}):
                raise ValueError(difference)
        return recipe


def read_run(folder: Path) -> tuple[Recipe, dict[str, Any]]:
    """Return a run's recipe, with its paths leading to where the files are now, and its record."""
    file = folder / RECORD_FILE
    if not file.is_file():
        raise ValueError(f"{folder} holds no run to resume: it has no {RECORD_FILE}")
    record = read_record(file)
    try:
        return Recipe(**relocated(record["recipe"], record.get("relative_paths", {}), file)), record
    except (KeyError, TypeError) as error:
        raise ValueError(f"{file} is damaged, or was not written by lhua ({error!r})") from error


def write_run(folder: Path, recipe: Recipe, progress: Mapping[str, Any]) -> None:
    """Write a run's record."""
    file, fields = folder / RECORD_FILE, asdict(recipe)
    write_record(
        file, {"recipe": fields, "relative_paths": relative_paths(fields, file), **progress}
    )


def recipe_beside(model_file: Path) -> Recipe | None:
    """Return the recipe of the run that a model's file belongs to, if it belongs to one."""
    is_in_a_run = model_file.name == MODEL_FILE and model_file.with_name(RECORD_FILE).is_file()
    return read_run(model_file.parent)[0] if is_in_a_run else None


def latest_run(given: Mapping[str, Any]) -> Path:
    """Return the folder of the latest run under ``runs/`` whose recipe agrees with some fields."""
    for file in sorted(RUNS.glob(f"*/{RECORD_FILE}"), key=os.path.getmtime, reverse=True):
        recipe, _ = read_run(file.parent)
        try:
            recipe.resumed_with(given)
        except ValueError:
            continue
        return file.parent
    raise ValueError(f"There is no such run under {RUNS}/ to resume: name its folder")


def _is_lost(argument: str, value: Any) -> bool:
    return names_a_file(argument, value) and not Path(value).exists()
