"""What a comparison is to run and report."""

import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from dialog_gym.common.spelling import unknown_name
from sb3_lhua.experiments.envs import anchored

MAX_DIALOGS = 10_000_000
MAX_RUNS = 10_000
MAX_POINTS = 10_000
DEFAULT_POINTS = 35

Count = Annotated[int, Field(ge=1, le=MAX_DIALOGS)]
Position = Annotated[int, Field(ge=0, le=MAX_DIALOGS)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Shared(BaseModel):
    """The keys that a comparison sets for all its entries, and that each entry can override.

    :param env_kwargs: Arguments of ``gym.make``
    :param eval_env_kwargs: Those that differ for evaluation, such as ``{"goals": "test"}``
    :param dialogs: The budget of real dialogs, the warm start included
    :param eval_every: Evaluate every so many real dialogs, starting at ``eval_from``
    :param eval_at: Or evaluate at these numbers of real dialogs
    :param eval_dialogs: The test dialogs at each point
    """

    model_config = ConfigDict(frozen=True)

    env: str | None = None
    env_kwargs: dict[str, Any] = {}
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


class Entry(Shared):
    """An algorithm and its settings: one curve, or one for each cell of ``grid``.

    :param algorithm: A name that we know, or an SB3 class as ``"module:Class"``
    :param label: The curve's name, in which ``{k}`` stands for the grid's value of ``k``
    :param preset: ``"paper"`` puts ``sb3_lhua.PAPER`` under ``settings``
    :param grid: Lists of values for some settings; every combination is run
    """

    algorithm: str
    label: str | None = None
    preset: Literal["paper"] | None = None
    settings: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}

    def cells(self) -> Iterator["Entry"]:
        """This entry once for each combination of the grid, with its label filled in."""
        for values in itertools.product(*self.grid.values()):
            cell = dict(zip(self.grid, values, strict=True))
            label = self.label or self.algorithm
            for name, value in cell.items():
                blank = f"{{{name}}}"
                label = label if blank in label else f"{label} {name}={blank}"
                label = label.replace(blank, str(value))
            update = {"label": label, "settings": self.settings | cell, "grid": {}}
            yield self.model_copy(update=update)

    def points(self, report_at: list[int]) -> tuple[int, ...]:
        """The numbers of real dialogs to evaluate at. The budget is always one."""
        every = self.eval_every or round_step(self.dialogs)
        at = range(self.eval_from, self.dialogs, every) if self.eval_at is None else self.eval_at
        if len(at) > MAX_POINTS:
            raise ValueError(f"{len(at)} evaluations a run is past the limit of {MAX_POINTS}")
        return tuple(sorted({n for n in (*at, *report_at, self.dialogs) if n <= self.dialogs}))


class Comparison(Shared):
    """Entries x seeds, and what to report of them.

    :param entries: ``Entry`` objects or their dicts; a name alone stands for its defaults
    :param seeds: A count, for the seeds from 0, or a list
    :param threshold: The success rate that "reaching" refers to
    :param report_at: The budgets whose success the summary shows; the shortest by default
    :param lowest_from: Report the lowest success of any seed from this many real dialogs on
    :param out: The output folder
    :param reuse: Folders to take identical finished runs from
    """

    entries: Annotated[list[Entry], Field(min_length=1)]
    seeds: Annotated[list[Seed], Field(min_length=1)] = [0, 1, 2, 3, 4]
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.75
    report_at: list[Position] = []
    lowest_from: Position | None = None
    out: Path | None = None
    reuse: list[Path] = []

    @field_validator("entries", mode="before")
    @classmethod
    def _names_are_entries(cls, entries: Any) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        return [{"algorithm": entry} if isinstance(entry, str) else entry for entry in entries]

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_is_seeds(cls, seeds: Any) -> Any:
        return range(min(seeds, MAX_RUNS + 1)) if isinstance(seeds, int) else seeds

    @model_validator(mode="after")
    def _runs_are_distinct_and_bounded(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError(f"A seed is repeated in {self.seeds}")
        curves = sum(math.prod(map(len, entry.grid.values())) for entry in self.entries)
        if curves * len(self.seeds) > MAX_RUNS:
            raise ValueError(f"Entries x seeds is past the limit of {MAX_RUNS} runs")
        return self

    @classmethod
    def parse(cls, data: Mapping[str, Any], source: str = "The comparison") -> Self:
        """Like the constructor, but a mistake gets one line that says where it is."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            place = (f"no. {at + 1}" if isinstance(at, int) else at for at in fault["loc"])
            parts = source, " ".join(place), fault["msg"].removeprefix("Value error, ")
            raise ValueError(": ".join(filter(None, parts))) from error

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
        """One entry for each curve, with what it inherits filled in."""
        for entry in self.entries:
            own = entry.model_fields_set
            if own & {"eval_every", "eval_at"}:
                own = own | {"eval_every", "eval_at"}
            update = {key: getattr(self, key) for key in Shared.model_fields if key not in own}
            for key in ("env_kwargs", "eval_env_kwargs"):
                update[key] = getattr(self, key) | getattr(entry, key)
            yield from entry.model_copy(update=update).cells()


def round_step(dialogs: int) -> int:
    """The least of 1, 2, 5, 10, 20, ... that spans a budget in about 35 steps."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return next(step for step in steps if step * DEFAULT_POINTS >= dialogs)
