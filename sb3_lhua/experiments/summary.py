"""The figures that sum up learning curves, with bootstrap intervals over seeds."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dialog_gym.dialogs.transcript import printable

RESAMPLES = 4000
LEGEND = "Mean over seeds [95% bootstrap interval] (worst seed)"


def by_seed(points: pd.DataFrame, column: str, x: str = "real_dialogs") -> pd.DataFrame:
    """One curve's values, with a row for each seed and a column for each point."""
    return points.pivot(index="seed", columns=x, values=column).astype(float)


def resampled_means(values: np.ndarray) -> np.ndarray:
    """From (seeds, points) to (RESAMPLES, points): mean curves of seeds drawn with replacement."""
    seeds = len(values)
    counts = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES)
    return counts @ values / seeds


def interval(resampled: np.ndarray) -> np.ndarray:
    """The middle 95% along the first axis. Nothing is interpolated, since "never" is infinite."""
    return np.quantile(resampled, [0.025, 0.975], axis=0, method="inverted_cdf")


def summarise(
    points: pd.DataFrame,
    threshold: float = 0.75,
    report_at: Sequence[int] = (),
    lowest_from: int | None = None,
) -> pd.DataFrame:
    """A row for each curve and measure. A threshold that is never reached gives ``inf``.

    The area under the curve is the mean success over the range that all the curves cover.
    """
    reach = points.groupby("label")["real_dialogs"]
    span = reach.min().max(), reach.max().min()
    rows = [
        {"label": label, "seeds": curve["seed"].nunique(), **row}
        for label, curve in points.groupby("label", sort=False)
        for row in _measures(curve, threshold, report_at or span[1:], span, lowest_from)
    ]
    columns = ["label", "seeds", "measure", "value", "low", "high", "worst_seed"]
    return pd.DataFrame(rows, columns=columns)


def _measures(
    curve: pd.DataFrame,
    threshold: float,
    report_at: Sequence[int],
    span: tuple[int, int],
    lowest_from: int | None,
) -> Iterator[dict[str, Any]]:
    table = by_seed(curve, "success")
    x = table.columns.to_numpy(float)
    # Axis 0 is the success rate or the CPU time; then come seeds, then points.
    seeds = np.stack([table.to_numpy(), by_seed(curve, "cpu_seconds").to_numpy()])
    means = seeds.mean(axis=1, keepdims=True)
    resampled = np.stack([resampled_means(values) for values in seeds])

    def measure(name: str, of: Callable[..., np.ndarray], worst: Callable) -> dict[str, Any]:
        low, high = interval(of(*resampled)) if len(table) > 1 else (np.nan, np.nan)
        figures = {"value": of(*means)[0], "low": low, "high": high}
        return {"measure": name, **figures, "worst_seed": worst(of(*seeds))}

    def on_reaching(success: np.ndarray, cost: np.ndarray) -> np.ndarray:
        reached = success >= threshold - 1e-9
        first = reached.argmax(axis=1)
        costs = np.broadcast_to(cost, success.shape)[np.arange(len(first)), first]
        return np.where(reached.any(axis=1), costs, np.inf)

    yield measure(f"dialogs to {threshold:g}", lambda success, _: on_reaching(success, x), np.max)
    yield measure(f"CPU seconds to {threshold:g}", on_reaching, np.max)
    for budget in report_at:
        if budget in x:
            at = x == budget
            yield measure(f"success at {budget}", lambda s, _, at=at: s[:, at][:, 0], np.min)
    start, end = span
    if start < end:
        weights = _area_weights(x, start, end)
        yield measure(f"area, {start} to {end}", lambda success, _: success @ weights, np.min)
    if lowest_from is not None and x[-1] >= lowest_from:
        yield {
            "measure": f"lowest from {lowest_from}",
            "value": seeds[0][:, x >= lowest_from].min(),
        }


def _area_weights(x: np.ndarray, start: int, end: int) -> np.ndarray:
    """Each point's share in the mean of the curve that joins the points with straight lines."""
    knots = np.unique(np.clip(x, start, end))
    middles, widths = (knots[1:] + knots[:-1]) / 2, np.diff(knots)
    areas = [np.interp(middles, x, x == point) @ widths for point in x]
    return np.array(areas) / (end - start)


def widen(summary: pd.DataFrame) -> pd.DataFrame:
    """The summary as text for people: a row for each curve and a column for each measure."""
    rows: dict[str, dict[str, str]] = {}
    for row in summary.to_dict("records"):
        cells = rows.setdefault(row["label"], {"seeds": str(row["seeds"])})
        cells[row["measure"]] = _cell(row)
    return pd.DataFrame(list(rows.values()), index=list(rows)).fillna("")


def _cell(row: dict[Any, Any]) -> str:
    digits = {"dialogs": 0, "CPU": 1, "area,": 3}.get(row["measure"].split()[0], 2)
    value, low, high, worst = (
        "never" if np.isinf(row[name]) else f"{row[name]:.{digits}f}"
        for name in ("value", "low", "high", "worst_seed")
    )
    return value if low in ("nan", "never") else f"{value} [{low}, {high}] ({worst})"


def to_markdown(summary: pd.DataFrame) -> str:
    wide = widen(summary)
    lines = [["", *wide.columns], ["---"] * (len(wide.columns) + 1)]
    for label, cells in wide.iterrows():
        inert = re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", printable(str(label)))
        lines.append([inert, *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{LEGEND}.\n"
