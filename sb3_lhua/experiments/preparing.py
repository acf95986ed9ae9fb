"""Turning a comparison into its runs. Whatever is misspelt or missing is refused here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dialog_gym.common.importing import search_current_folder
from dialog_gym.logs import read_dialogs
from sb3_lhua.experiments.config import Comparison, Entry
from sb3_lhua.experiments.contenders import qualified
from sb3_lhua.experiments.envs import PackedEnv, check_same_task, env_for_testing
from sb3_lhua.experiments.identity import digest
from sb3_lhua.experiments.runs import InputFile, Run
from sb3_lhua.experiments.sources import (
    OUR_PACKAGES,
    fingerprints,
    modules_named_in,
    with_their_imports,
)
from sb3_lhua.experiments.summary import find_label
from sb3_lhua.saving.env_spec import default_id
from sb3_lhua.saving.locating import find_model, names_a_file


class CurveName(NamedTuple):
    """A curve's task, which is ``""`` in a comparison without tasks, and its label."""

    task: str
    label: str

    def __str__(self) -> str:
        return f"{self.task}: {self.label}" if self.task else self.label


def list_runs(comparison: Comparison) -> dict[CurveName, list[Run]]:
    """Return the runs of each curve, one for each seed."""
    search_current_folder()
    entries = list(comparison.curves())
    if max(comparison.report_at, default=0) > (longest := max(it.dialogs for it in entries)):
        latest = max(comparison.report_at)
        raise ValueError(f"report_at has {latest}, past the budget of {longest} dialogs")
    preparer = _Preparer(comparison)
    curves: dict[CurveName, list[Run]] = {}
    for entry in entries:
        shortest = min(other.dialogs for other in entries if other.task == entry.task)
        try:
            name, run = preparer.prepare(entry, comparison.report_at or [shortest])
        except ValueError as error:
            raise ValueError(f"{CurveName(entry.task or '', str(entry.label))}: {error}") from error
        if name in curves:
            raise ValueError(f"Two entries are called {name.label!r}: give each its own label")
        curves[name] = [replace(run, seed=seed) for seed in comparison.seeds]
    if comparison.baseline:
        find_label(comparison.baseline, [name.label for name in curves])
    return curves


def manifest_of(comparison: Comparison, curves: Mapping[CurveName, list[Run]]) -> dict[str, Any]:
    """Return what ``comparison.json`` holds."""

    def describe(name: CurveName, runs: list[Run]) -> dict[str, Any]:
        first = runs[0]
        env_name = first.env.name
        if first.eval_env is not first.env:
            env_name += f", tested on {first.eval_env.name}"
        shared = {key: value for key, value in first.description.items() if key != "seed"}
        keys = {f"seed {run.seed}": run.key for run in runs}
        return {**name._asdict(), "env_name": env_name, **shared, "runs": keys}

    report = {"threshold", "report_at", "lowest_from", "baseline"}
    return {
        "report": comparison.model_dump(include=report),
        "curves": {str(name): describe(name, runs) for name, runs in curves.items()},
    }


class _Preparer:
    """Makes the entries' runs, reading each domain and each module only once."""

    def __init__(self, comparison: Comparison) -> None:
        self._tensorboard_log = comparison.tensorboard_log
        self._envs: dict[str, PackedEnv] = {}
        self._our_code = fingerprints(OUR_PACKAGES)
        self._code_of = cache(lambda modules: fingerprints(with_their_imports(modules)))

    def prepare(self, entry: Entry, report_at: list[int]) -> tuple[CurveName, Run]:
        """Return the name of an entry's curve, and its run for seed 0."""
        from sb3_lhua.experiments.catalogue import find_contender
        from sb3_lhua.experiments.tensorboard import check_installed

        contender = find_contender(entry.algorithm)
        algorithm = contender.name if isinstance(entry.algorithm, str) else entry.algorithm
        trained_on = entry.env or default_id(entry.env_kwargs), entry.env_kwargs
        env = self._packed(*trained_on)
        eval_env = self._packed(
            *env_for_testing(*trained_on, entry.eval_env, entry.eval_env_kwargs)
        )
        check_same_task(env.make(), eval_env.make())
        settings = contender.check(entry.settings, entry.preset == "paper", env.make())

        log = settings.given.get("warm_start_log")
        if log and len(read_dialogs(log)) > entry.dialogs:
            raise ValueError(f"{log} alone is past the budget of {entry.dialogs} dialogs")
        if tensorboard_log := settings.given.get("tensorboard_log") or self._tensorboard_log:
            check_installed()
        files = _input_files(settings.given)
        named = [algorithm, vars(contender), settings.given, settings.effective]
        label = qualified(str(entry.label), settings.masked, settings.given)
        name = CurveName(entry.task or "", label)
        return name, Run(
            algorithm,
            settings,
            seed=0,
            env=env,
            eval_env=eval_env,
            eval_at=entry.points(report_at),
            eval_dialogs=entry.eval_dialogs,
            code=self._code([*modules_named_in(named), *env.modules, *eval_env.modules]),
            files=files,
            label=str(name),
            tensorboard_log=str(tensorboard_log) if tensorboard_log else None,
        )

    def _packed(self, env_id: str, kwargs: Mapping[str, Any]) -> PackedEnv:
        if (key := digest([env_id, kwargs])) not in self._envs:
            self._envs[key] = PackedEnv.pack(env_id, kwargs)
        return self._envs[key]

    def _code(self, modules: Iterable[str]) -> dict[str, str]:
        return self._our_code | self._code_of(frozenset(modules))


def _input_files(settings: Mapping[str, Any]) -> dict[str, InputFile]:
    paths = {
        name: find_model(value) if name == "start_from" else Path(value).expanduser()
        for name, value in settings.items()
        if names_a_file(name, value)
    }
    return {name: InputFile(path.suffix, path.read_bytes()) for name, path in paths.items()}
