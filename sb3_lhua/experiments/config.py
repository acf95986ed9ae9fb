"""What a comparison is to run and report."""

import inspect
import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dialog_gym.common.formats import validated
from dialog_gym.common.spelling import unknown_name
from sb3_lhua.saving.locating import anchored

MAX_DIALOGS = 10_000_000
MAX_RUNS = 10_000
MAX_POINTS = 10_000
DEFAULT_POINTS = 35
DEFAULT_SEEDS = 10

Count = Annotated[int, Field(ge=1, le=MAX_DIALOGS)]
Position = Annotated[int, Field(ge=0, le=MAX_DIALOGS)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Conditions(BaseModel):
    """Where to train and how to test. A comparison, a task and an entry can each set these.

    :param env: The environment's id
    :param env_kwargs: Arguments of ``gym.make``
    :param eval_env: Another id to evaluate on, which gets none of ``env_kwargs``
    :param eval_env_kwargs: Arguments for evaluation alone, such as ``{"user": "hurried"}``
    :param dialogs: The budget of real dialogs, the warm start included
    :param eval_every: Evaluate every so many real dialogs, starting at ``eval_from``
    :param eval_at: Or evaluate at these numbers of real dialogs
    :param eval_dialogs: The test dialogs at each point
    """

    model_config = ConfigDict(frozen=True)

    env: str | None = None
    env_kwargs: dict[str, Any] = {}
    eval_env: str | None = None
    eval_env_kwargs: dict[str, Any] = {}
    dialogs: Count = 350
    eval_every: Count | None = None
    eval_from: Position = 0
    eval_at: list[Position] | None = None
    eval_dialogs: Count = 128

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields:
                raise unknown_name("key", key, cls.model_fields)
        return data

    @model_validator(mode="after")
    def _one_schedule(self) -> Self:
        if self.eval_every and self.eval_at is not None:
            raise ValueError("Give eval_every or eval_at, not both")
        return self

    def under(self, defaults: "Conditions") -> Self:
        """Return a copy in which whatever this one doesn't set is taken from ``defaults``."""
        own = self.model_fields_set
        if own & {"eval_every", "eval_at"}:
            own = own | {"eval_every", "eval_at"}
        update = {key: getattr(defaults, key) for key in Conditions.model_fields if key not in own}
        for key in ("env_kwargs", "eval_env_kwargs"):
            update[key] = getattr(defaults, key) | getattr(self, key)
        return self.model_copy(update=update)


class NamedTask(Conditions):
    """One of the tasks that every entry is run on.

    :param label: The name of its part of the summary, and of its panel in a figure
    """

    label: Annotated[str, Field(min_length=1)]


class Entry(Conditions):
    """An algorithm and its settings: one curve, or one for each cell of ``grid``.

    :param algorithm: A name that we know, or else an SB3 class, a ``Script`` or a function from
        observation to action. Each of those three can also be given as ``"module:name"``.
    :param label: The curve's name, in which ``{k}`` stands for the grid's value of ``k``
    :param preset: ``"paper"`` puts ``sb3_lhua.PAPER`` under ``settings``
    :param settings: Keyword arguments of the algorithm
    :param grid: Lists of values for some settings; every combination is run
    :param task: The label of the only task to run it on; by default it runs on all of them
    """

    algorithm: Any
    label: str | None = None
    preset: Literal["paper"] | None = None
    settings: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    task: str | None = None

    def cells(self) -> Iterator["Entry"]:
        """Yield this entry once for each combination of the grid, with its label filled in."""
        for values in itertools.product(*self.grid.values()):
            cell = dict(zip(self.grid, values, strict=True))
            label = self.label or name_of(self.algorithm)
            for name, value in cell.items():
                blank = f"{{{name}}}"
                label = label if blank in label else f"{label} {name}={blank}"
                label = label.replace(blank, str(value))
            update = {"label": label, "settings": self.settings | cell, "grid": {}}
            yield self.model_copy(update=update)

    def points(self, report_at: list[int]) -> tuple[int, ...]:
        """Return the numbers of real dialogs to evaluate at. The budget is always among them."""
        every = self.eval_every or round_step(self.dialogs)
        at = range(self.eval_from, self.dialogs, every) if self.eval_at is None else self.eval_at
        if len(at) > MAX_POINTS:
            raise ValueError(f"{len(at)} evaluations a run is past the limit of {MAX_POINTS}")
        return tuple(sorted({n for n in (*at, *report_at, self.dialogs) if n <= self.dialogs}))


class Comparison(Conditions):
    """The entries, tasks and seeds to run, and what to report of them.

    :param entries: ``Entry`` objects or their dicts; an algorithm alone stands for its defaults
    :param tasks: ``NamedTask`` objects or their dicts, to run the entries on several tasks
    :param seeds: A count, for the seeds from 0, or a list
    :param threshold: The success rate that "reaching" refers to
    :param report_at: The budgets whose success the summary shows; the shortest by default
    :param lowest_from: Report the lowest success of any seed from this many real dialogs on
    :param baseline: The label of the entry that the others' paired differences are taken from
    :param tensorboard_log: A folder for TensorBoard's logs of every run
    :param out: The output folder
    :param reuse: Folders to take identical finished runs from
    """

    entries: Annotated[list[Entry], Field(min_length=1)]
    tasks: list[NamedTask] = []
    seeds: Annotated[list[Seed], Field(min_length=1)] = list(range(DEFAULT_SEEDS))
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.75
    report_at: list[Position] = []
    lowest_from: Position | None = None
    baseline: str | None = None
    tensorboard_log: Path | None = None
    out: Path | None = None
    reuse: list[Path] = []

    @field_validator("entries", mode="before")
    @classmethod
    def _names_are_entries(cls, entries: Any) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        return [it if isinstance(it, Mapping | Entry) else {"algorithm": it} for it in entries]

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_is_seeds(cls, seeds: Any) -> Any:
        is_count = isinstance(seeds, int | str) and str(seeds).isdecimal()
        return range(min(int(seeds), MAX_RUNS + 1)) if is_count else seeds

    @model_validator(mode="after")
    def _runs_are_distinct_and_bounded(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError(f"A seed is repeated in {self.seeds}")
        labels = [task.label for task in self.tasks]
        for label in {label for label in labels if labels.count(label) > 1}:
            raise ValueError(f"Two tasks are called {label!r}: give each its own label")
        for label in {entry.task for entry in self.entries if entry.task} - {*labels}:
            if not labels:
                raise ValueError(f"An entry is for the task {label!r}, but there are no tasks")
            raise unknown_name("task", label, labels)
        curves = sum(
            math.prod(map(len, entry.grid.values())) * (1 if entry.task else len(labels) or 1)
            for entry in self.entries
        )
        if curves * len(self.seeds) > MAX_RUNS:
            raise ValueError(f"Entries x tasks x seeds is past the limit of {MAX_RUNS} runs")
        return self

    @classmethod
    def parse(cls, data: Mapping[str, Any], source: str = "The comparison") -> Self:
        """Build a comparison from plain data. A mistake gets one line that says where it is."""
        try:
            return validated(cls, dict(data))
        except ValueError as error:
            raise ValueError(f"{source}: {error}") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file. The input files that it names are relative to its own folder."""
        try:
            data = tomllib.loads(Path(path).read_text("utf-8-sig"))
        except ValueError as error:
            raise ValueError(f"{path} is not valid TOML: {error}") from error
        data.setdefault("out", Path("runs", Path(path).stem))
        return cls.parse(anchored(data, Path(path).resolve().parent), str(path))

    def curves(self) -> Iterator[Entry]:
        """Yield one entry for each curve, with its task and all that it inherits filled in."""
        tasks: dict[str | None, Conditions] = {task.label: task.under(self) for task in self.tasks}
        for label, task in (tasks or {None: self}).items():
            for entry in self.entries:
                if entry.task in (None, label):
                    yield from entry.under(task).model_copy(update={"task": label}).cells()


def name_of(algorithm: Any) -> str:
    """Return what to call an entry that has no label."""
    if isinstance(algorithm, str):
        return algorithm
    is_definition = inspect.isclass(algorithm) or inspect.isroutine(algorithm)
    return algorithm.__name__ if is_definition else type(algorithm).__name__


def round_step(dialogs: int) -> int:
    """Return the least of 1, 2, 5, 10, 20, ... that spans a budget in about 35 steps."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return next(step for step in steps if step * DEFAULT_POINTS >= dialogs)
