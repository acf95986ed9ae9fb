"""Figures for a paper: learning curves with bands, and k over time."""

import itertools
import math
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from dialog_gym.common.files import atomic_write
from dialog_gym.common.spelling import unknown_name
from dialog_gym.dialogs.transcript import printable
from sb3_lhua.experiments.summary import by_seed, interval, resampled_means

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers serve for print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#808080")
MARKERS = "osD^vP*X<"
METRICS = {"success": "Success rate", "mean_return": "Mean return", "mean_turns": "Mean turns"}


def plot_curves(
    points: pd.DataFrame,
    metric: str = "success",
    *,
    epochs: bool = False,
    log_x: bool = False,
    threshold: float | None = None,
    title: str | None = None,
) -> Figure:
    """Each curve's mean over seeds, in its 95% bootstrap band.

    :param points: As ``Results.points``
    :param epochs: Count epochs after the warm start, as papers do, and not real dialogs
    :param threshold: A success rate to rule a line at
    """
    if metric not in METRICS:
        raise unknown_name("metric", metric, METRICS)
    x = "epoch" if epochs else "real_dialogs"
    axes = _axes(epochs, METRICS[metric], title)
    shown = points[points[x] >= (1 if log_x else 0)]
    if shown.empty:
        raise ValueError("There is nothing to draw: no point lies after the warm start")
    styles = _styles(points)
    for label, curve in shown.groupby("label", sort=False):
        table, style = by_seed(curve, metric, x), styles[label]
        if curve["real_turns"].max() == 0:
            # What never trains has one level, which all its evaluations estimate together.
            level = table.mean(axis="columns")
            table = pd.DataFrame({shown[x].min(): level, shown[x].max(): level})
            style = style | {"linestyle": "--", "marker": ""}
        _draw(axes, table, str(label), style)
    if metric == "success":
        axes.set_ylim(-0.02, 1.02)
        if threshold is not None:
            axes.axhline(threshold, color="0.4", linestyle=":", linewidth=0.9, zorder=1)
    if log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    return _with_legend(axes)


def plot_k(
    points: pd.DataFrame, *, window: int = 25, epochs: bool = False, title: str | None = None
) -> Figure:
    """The mean k of each ``window`` epochs, drawn at its end, for the learners that simulate."""
    axes = _axes(epochs, "Amount of planning, k", title)
    styles = _styles(points)
    for label, curve in points.groupby("label", sort=False):
        if curve["mean_k"].any():
            _draw(axes, mean_k(curve, window, epochs), str(label), styles[label])
    if not axes.lines:
        raise ValueError("There is no k to draw: none of these learners simulated a dialog")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.margins(x=0.03, y=0.15)
    axes.set_ylim(0, max(axes.get_ylim()[1], 1.15 * axes.dataLim.y1))
    return _with_legend(axes)


def mean_k(curve: pd.DataFrame, window: int, epochs: bool) -> pd.DataFrame:
    """One curve's mean k, with a row for each seed and a column for each window's last point."""
    table = by_seed(curve.dropna(subset="mean_k"), "mean_k", "epoch")
    ends = table.columns.to_numpy()
    lengths = np.diff(ends, prepend=0)
    windows = (ends - 1) // window
    offset = 0 if epochs else int((curve["real_dialogs"] - curve["epoch"]).iloc[-1])
    means = {
        ends[inside].max() + offset: np.average(table.loc[:, inside], 1, lengths[inside])
        for inside in (windows == number for number in np.unique(windows))
    }
    return pd.DataFrame(means, index=table.index)


def save_figure(figure: Figure, path: Path) -> None:
    """The suffix chooses the format: ``.png``, ``.pdf`` or ``.svg``."""
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42}), atomic_write(path) as file:
        figure.savefig(file, format=path.suffix[1:] or "png", dpi=200)


def _axes(epochs: bool, y_label: str, title: str | None) -> Axes:
    axes = Figure(figsize=(5.5, 3.7), layout="constrained").add_subplot()
    axes.set_xlabel(
        "Epochs after the warm start" if epochs else "Real dialogs, warm start included"
    )
    axes.set_ylabel(y_label)
    axes.set_title(printable(title or ""), fontsize=11, parse_math=False)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.margins(x=0.01)
    return axes


def _styles(points: pd.DataFrame) -> dict[Any, dict[str, Any]]:
    looks = zip(points["label"].unique(), itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    return {label: {"color": colour, "marker": marker} for label, colour, marker in looks}


def _draw(axes: Axes, table: pd.DataFrame, label: str, style: dict[str, Any]) -> None:
    x, values = table.columns.to_numpy(float), table.to_numpy()
    every = 1 if len(x) <= 12 else (len(axes.lines) % (len(x) // 8), len(x) // 8)
    line = {"linewidth": 1.4, "markersize": 3.5, "markevery": every, **style}
    axes.plot(x, values.mean(axis=0), label=printable(label), **line)
    if len(values) > 1:
        low, high = interval(resampled_means(values))
        axes.fill_between(x, low, high, color=style["color"], alpha=0.14, linewidth=0)


def _with_legend(axes: Axes) -> Figure:
    """The legend goes below the axes, where it can hide no curve."""
    figure = cast(Figure, axes.figure)
    curves = [line for line in axes.lines if line.get_marker() != "None"]
    labels = [str(line.get_label()) for line in curves]
    most_columns = max(1, 84 // (max(map(len, labels)) + 7))
    rows = math.ceil(len(labels) / most_columns)
    legend = figure.legend(
        curves,
        labels,
        loc="outside lower center",
        ncols=math.ceil(len(labels) / rows),
        frameon=False,
        fontsize=9,
        columnspacing=1.4,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.set_figheight(figure.get_figheight() + 0.19 * (rows - 1))
    return figure
