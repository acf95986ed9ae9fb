"""The figures that sum up learning curves, with bootstrap intervals over seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dialog_gym.common.spelling import fold_name, unknown_name

RESAMPLES = 4000
COLUMNS = ["task", "label", "seeds", "measure", "value", "low", "high", "worst_seed"]


class Metric(NamedTuple):
    """A column of the points that the summary reports at each budget."""

    column: str
    heading: str
    more_is_better: bool


METRICS = (
    Metric("success", "success at", True),
    Metric("mean_return", "return at", True),
    Metric("mean_turns", "turns at", False),
    Metric("failed_dialogs", "failed dialogs by", False),
)


class Sample(NamedTuple):
    """One measure's value for each seed."""

    values: pd.Series
    more_is_better: bool


def by_seed(points: pd.DataFrame, column: str, x: str = "real_dialogs") -> pd.DataFrame:
    """Return one curve's values, with a row for each seed and a column for each point."""
    return points.pivot(index="seed", columns=x, values=column).astype(float)


def never_trains(curve: pd.DataFrame) -> bool:
    """Return whether a curve is a fixed policy's, so that all its points estimate one level."""
    return bool(curve["real_turns"].max() == 0)


def resampled_means(values: np.ndarray) -> np.ndarray:
    """Draw seeds with replacement, and return the mean of each draw.

    :param values: An array whose first axis is the seeds
    :return: An array whose first axis is the ``RESAMPLES`` draws
    """
    seeds = len(values)
    counts = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES)
    return counts @ values / seeds


def interval(resampled: np.ndarray) -> np.ndarray:
    """Return the bounds of the middle 95% along the first axis."""
    # Nothing is interpolated, because a threshold that is never reached gives infinity.
    return np.quantile(resampled, [0.025, 0.975], axis=0, method="inverted_cdf")


def find_label(name: str, labels: Iterable[str], what: str = "curve") -> str:
    """Return the label that a name stands for. A note such as "(masked)" may be left out."""
    known = list(dict.fromkeys(labels))
    if name in known:
        return name
    for bare in (lambda label: label, lambda label: label.rpartition(" (")[0]):
        if len(alike := [it for it in known if fold_name(bare(it)) == fold_name(name)]) == 1:
            return alike[0]
    raise unknown_name(what, name, known)


def summarise(
    points: pd.DataFrame,
    threshold: float = 0.75,
    report_at: Sequence[int] = (),
    lowest_from: int | None = None,
    baseline: str | None = None,
) -> pd.DataFrame:
    """Return a row for each curve and measure. A threshold that is never reached gives ``inf``.

    :param points: As ``Results.points``
    :param report_at: The budgets to report; by default, each task's shortest
    :param lowest_from: Report the lowest success of any seed from this many real dialogs on
    :param baseline: The label of the curve to take paired differences from, within each task
    """
    rows = []
    tasks = points.assign(task=points["task"].fillna("") if "task" in points else "")
    for task, task_points in tasks.groupby("task", sort=False):
        curves = {str(label): it for label, it in task_points.groupby("label", sort=False)}
        reach = task_points.groupby("label")["real_dialogs"]
        span = reach.min().max(), reach.max().min()
        budgets = report_at or span[1:]
        for label, curve in curves.items():
            samples = _samples(curve, budgets, span)
            measures = [
                *_on_reaching(curve, threshold),
                *(_mean(name, sample) for name, sample in samples.items()),
                *_lowest(curve, lowest_from),
            ]
            if baseline and baseline in curves and label != baseline:
                others = _samples(curves[baseline], budgets, span, at_any_budget=True)
                measures += _differences(samples, others, baseline)
            named = {"task": task, "label": label, "seeds": curve["seed"].nunique()}
            rows += [named | measure for measure in measures]
    return pd.DataFrame(rows, columns=COLUMNS)


def _samples(
    curve: pd.DataFrame, budgets: Sequence[int], span: tuple[int, int], at_any_budget: bool = False
) -> dict[str, Sample]:
    """Return the measures that are plain means over seeds.

    :param span: The range of real dialogs that the area under the curve covers
    :param at_any_budget: Whether a fixed policy's level stands in at a budget that it lacks
    """
    # Comparisons of format 1 have no count of failed dialogs.
    tables = {it: by_seed(curve, it.column) for it in METRICS if it.column in curve}
    samples = {}
    for budget in budgets:
        for metric, table in tables.items():
            name = f"{metric.heading} {budget}"
            if budget in table:
                samples[name] = Sample(table[budget], metric.more_is_better)
            elif at_any_budget and never_trains(curve):
                samples[name] = Sample(table.mean(axis="columns"), metric.more_is_better)
    start, end = span
    if start < end:
        success = tables[METRICS[0]]
        weights = _area_weights(success.columns.to_numpy(float), start, end)
        samples[f"area, {start} to {end}"] = Sample(success @ weights, more_is_better=True)
    return samples


def _mean(name: str, sample: Sample) -> dict[str, Any]:
    values = sample.values.to_numpy()
    low, high = interval(resampled_means(values)) if len(values) > 1 else (np.nan, np.nan)
    worst = values.min() if sample.more_is_better else values.max()
    return {"measure": name, "value": values.mean(), "low": low, "high": high, "worst_seed": worst}


def _differences(
    samples: dict[str, Sample], baseline_samples: dict[str, Sample], baseline: str
) -> Iterator[dict[str, Any]]:
    """Subtract seed by seed, since two runs with one seed meet the same test dialogs."""
    for name, sample in samples.items():
        if name in baseline_samples:
            paired = (sample.values - baseline_samples[name].values).dropna()
            if len(paired):
                difference = _mean(f"{name} minus {baseline}", sample._replace(values=paired))
                yield difference | {"seeds": len(paired)}


def _on_reaching(curve: pd.DataFrame, threshold: float) -> Iterator[dict[str, Any]]:
    """Yield the real dialogs and the CPU time spent when the mean curve reaches the threshold."""
    table = by_seed(curve, "success")
    success = table.to_numpy()
    costs = {
        "dialogs": np.broadcast_to(table.columns.to_numpy(float), success.shape),
        "CPU seconds": by_seed(curve, "cpu_seconds").to_numpy(),
    }
    if never_trains(curve):
        # A fixed policy is at its level from the start, whatever one evaluation happens to give.
        success = success.mean(axis=1, keepdims=True)
        costs = dict.fromkeys(costs, np.zeros_like(success))

    def first_cost(cost: np.ndarray, over_seeds: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        reached = over_seeds(success) >= threshold - 1e-9
        at_first = np.take_along_axis(over_seeds(cost), reached.argmax(1, keepdims=True), 1)
        return np.where(reached.any(axis=1), at_first[:, 0], np.inf)

    for name, cost in costs.items():
        low, high = interval(first_cost(cost, resampled_means)) if len(table) > 1 else [np.nan] * 2
        yield {
            "measure": f"{name} to {threshold:g}",
            "value": first_cost(cost, lambda values: values.mean(axis=0, keepdims=True))[0],
            "low": low,
            "high": high,
            "worst_seed": first_cost(cost, lambda values: values).max(),
        }


def _lowest(curve: pd.DataFrame, start: int | None) -> Iterator[dict[str, Any]]:
    if start is not None and len(later := curve[curve["real_dialogs"] >= start]):
        yield {"measure": f"lowest from {start}", "value": later["success"].min()}


def _area_weights(x: np.ndarray, start: int, end: int) -> np.ndarray:
    """Return each point's share in the mean of the curve that joins the points with lines."""
    knots = np.unique(np.clip(x, start, end))
    middles, widths = (knots[1:] + knots[:-1]) / 2, np.diff(knots)
    areas = [np.interp(middles, x, x == point) @ widths for point in x]
    return np.array(areas) / (end - start)
