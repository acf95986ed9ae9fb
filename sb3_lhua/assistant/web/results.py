"""Each model's success, rating and turns with people, with 95% intervals."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dialog_gym.logs import MAX_RATING, LogEntry

Z = NormalDist().inv_cdf(0.975)
# Fewer values than this say too little about their spread to give a mean an interval.
FEWEST_FOR_INTERVAL = 5
UNNAMED = "(unnamed)"
MODEL, SUCCESS, RATING, TURNS = range(4)
MISSING = -1


class Estimate(NamedTuple):
    """A mean, the ends of its 95% interval if it has one, and how many values it is based on."""

    mean: float
    low: float | None
    high: float | None
    n: int


class ModelResults(NamedTuple):
    """One model's figures, over the dialogs that people finished or gave up.

    :param left: How many more conversations were left part-way. They are in no other figure.
    :param turns: The number of messages that the person sent
    """

    model: str
    dialogs: int
    left: int
    success: Estimate | None
    rating: Estimate | None
    turns: Estimate | None


class Results:
    """The outcomes of dialogs. It keeps four numbers for each, so that a server can hold them all.

    :param entries: The dialogs so far, such as ``dialog_gym.logs.read_entries(path)``
    """

    def __init__(self, entries: Iterable[LogEntry] = ()) -> None:
        self._models: dict[tuple[str, str], int] = {}
        self._table = np.empty((64, 4), np.int16)
        self._count = 0
        for entry in entries:
            self.add(entry)

    def add(self, entry: LogEntry) -> int:
        """Count a dialog, and return its position."""
        if self._count == len(self._table):
            self._table = np.concatenate([self._table, np.empty_like(self._table)])
        self._count += 1
        self.replace(self._count - 1, entry)
        return self._count - 1

    def replace(self, position: int, entry: LogEntry) -> None:
        """Count a dialog's later entry, which has its rating, in place of the earlier one."""
        model = entry.model or UNNAMED, entry.version or ""
        self._table[position] = (
            self._models.setdefault(model, len(self._models)),
            MISSING if entry.success is None else entry.success,
            entry.rating or MISSING,
            turns_of(entry),
        )

    def by_model(self) -> list[ModelResults]:
        """Return each model's figures, in the order of the models' names.

        Different versions of one model are kept apart, each with its version after its name.
        """
        table, found = self._table[: self._count], []
        versions = Counter(name for name, _ in self._models)
        for (name, version), number in sorted(self._models.items()):
            own = table[table[:, MODEL] == number]
            finished = own[own[:, SUCCESS] != MISSING]
            ratings = finished[finished[:, RATING] != MISSING, RATING]
            found.append(
                ModelResults(
                    f"{name} ({version})" if version and versions[name] > 1 else name,
                    dialogs=len(finished),
                    left=len(own) - len(finished),
                    success=proportion(finished[:, SUCCESS]),
                    rating=mean(ratings, 1, MAX_RATING),
                    turns=mean(finished[:, TURNS], 0, math.inf),
                )
            )
        return found

    def success_curve(self, window: int, points: int = 100) -> list[tuple[int, Estimate | None]]:
        """Return the success rate of the latest ``window`` dialogs, after each number of them."""
        successes = self._table[: self._count, SUCCESS]
        successes = successes[successes != MISSING]
        ends = np.linspace(1, len(successes), min(points, len(successes))).round().astype(int)
        return [(end, proportion(successes[max(0, end - window) : end])) for end in ends.tolist()]


def turns_of(entry: LogEntry) -> int:
    """Return how many times the person spoke."""
    spoken = sum(speaker == "user" for speaker, _ in entry.words)
    return spoken or (len(entry.transcript.turns) if entry.transcript else 0)


def proportion(outcomes: np.ndarray) -> Estimate | None:
    """Return the share of ones, with Wilson's interval, which holds up near 0 and 1."""
    if not (n := len(outcomes)):
        return None
    share = float(outcomes.mean())
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Estimate(share, max(0.0, centre - margin), min(1.0, centre + margin), n)


def mean(values: np.ndarray, least: float, most: float) -> Estimate | None:
    """Return the mean with Student's t interval, cut off at the ends of the scale."""
    if not (n := len(values)):
        return None
    centre = float(values.mean())
    if n < FEWEST_FOR_INTERVAL:
        return Estimate(centre, None, None, n)
    margin = _t_quantile(n - 1) * float(values.std(ddof=1)) / math.sqrt(n)
    return Estimate(centre, max(least, centre - margin), min(most, centre + margin), n)


def _t_quantile(degrees: int) -> float:
    """Return the 97.5% point of Student's t, by Fisher's expansion. It is within 0.3% here."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / degrees**power for power, term in enumerate(terms, 1))
