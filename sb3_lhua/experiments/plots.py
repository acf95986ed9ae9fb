"""Figures for a paper: learning curves with bands, and k over time."""

import math
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from dialog_gym.common.files import atomic_write
from dialog_gym.common.spelling import unknown_name
from dialog_gym.dialogs.transcript import printable
from sb3_lhua.experiments.summary import by_seed, interval, never_trains, resampled_means

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers serve for print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#808080")
MARKERS = "osD^vP*X<"
# Each time that the colours run out, the next curves take the next kind of line.
LEARNER_LINES = ("-", (0, (5, 1, 1, 1)), (0, (1, 1)))
LEVEL_LINES = ("--", (0, (9, 3)), (0, (2, 3)))
AXIS_TITLES = {
    "success": "Success rate",
    "mean_return": "Mean return",
    "mean_turns": "Mean turns",
    "failed_dialogs": "Real dialogs that failed",
    "useless_share": "Dialogs with a useless action",
}
MAX_PANELS = 36


def plot_curves(
    points: pd.DataFrame,
    metric: str = "success",
    *,
    epochs: bool = False,
    log_x: bool = False,
    threshold: float | None = None,
    title: str | None = None,
    panels: str = "task",
) -> Figure:
    """Draw each curve's mean over seeds, in its 95% bootstrap band.

    :param points: As ``Results.points``
    :param metric: The column to draw
    :param epochs: Count epochs after the warm start, as papers do, and not real dialogs
    :param log_x: Whether the x-axis is logarithmic
    :param threshold: A success rate to rule a line at
    :param panels: The column whose values each get a panel: ``"task"`` or ``"env"``
    """
    if metric not in AXIS_TITLES:
        raise unknown_name("metric", metric, AXIS_TITLES)
    if metric not in points or points[metric].isna().all():
        raise ValueError(f"There is nothing to draw: these runs didn't record {metric}")
    x = "epoch" if epochs else "real_dialogs"
    shown = points[(points[x] >= (1 if log_x else 0)) & points[metric].notna()]
    if shown.empty:
        raise ValueError("There is nothing to draw: no point lies after the warm start")
    figure, styles = Figure(layout="constrained"), _styles(points)
    for axes, panel in _panels(figure, shown, panels):
        for label, curve in panel.groupby("label", sort=False):
            table = by_seed(curve, metric, x)
            if never_trains(curve):
                level = table.mean(axis="columns")
                table = pd.DataFrame({panel[x].min(): level, panel[x].max(): level})
            _draw(axes, table, str(label), styles[label])
        if metric == "success":
            axes.set_ylim(-0.02, 1.02)
            if threshold is not None:
                _rule_threshold(axes, threshold)
        if log_x:
            axes.set_xscale("log")
            is_wide = panel[x].max() > 300 * panel[x].min()
            axes.xaxis.set_major_locator(LogLocator(subs=(1,) if is_wide else (1, 3)))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
    return _captioned(figure, epochs, AXIS_TITLES[metric], title)


def plot_k(
    points: pd.DataFrame,
    *,
    window: int = 25,
    epochs: bool = False,
    title: str | None = None,
    panels: str = "task",
) -> Figure:
    """Draw how much the algorithms that simulate dialogs plan. See ``plot_curves`` for the rest.

    :param window: The epochs that each mean of k covers. The mean is drawn at the last of them.
    """
    planners = points[points["label"].isin(points.loc[points["mean_k"] > 0, "label"])]
    planners = planners.dropna(subset="mean_k")
    if planners.empty:
        raise ValueError("There is no k to draw: none of these learners simulated a dialog")
    figure, styles = Figure(layout="constrained"), _styles(points)
    for axes, panel in _panels(figure, planners, panels):
        for label, curve in panel.groupby("label", sort=False):
            _draw(axes, mean_k(curve, window, epochs), str(label), styles[label])
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.margins(x=0.03, y=0.15)
        axes.set_ylim(0, max(axes.get_ylim()[1], 1.15 * axes.dataLim.y1))
    return _captioned(figure, epochs, "Amount of planning, k", title)


def mean_k(curve: pd.DataFrame, window: int, epochs: bool) -> pd.DataFrame:
    """Return one curve's mean k, with a row for each seed and a column for each window's end."""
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
    """Write a figure in the format of the file's suffix: ``.png``, ``.pdf`` or ``.svg``."""
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42}), atomic_write(path) as file:
        figure.savefig(file, format=path.suffix[1:] or "png", dpi=200)


def _panels(
    figure: Figure, points: pd.DataFrame, column: str
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """Size the figure, and yield each panel's axes with its points."""
    names = points[column].fillna("") if column in points else np.full(len(points), "")
    groups = list(points.groupby(names, sort=False))
    if len(groups) > MAX_PANELS:
        raise ValueError(f"{len(groups)} panels is past the limit of {MAX_PANELS} in a figure")
    rows = math.ceil(len(groups) / (3 if len(groups) in (3, 4, 9) else 4))
    columns = math.ceil(len(groups) / rows)
    is_single = len(groups) == 1
    figure.set_size_inches((5.5, 3.7) if is_single else (0.4 + 3 * columns, 0.8 + 2.4 * rows))
    for number, (name, panel) in enumerate(groups, 1):
        axes = figure.add_subplot(rows, columns, number)
        heading = textwrap.fill(printable(str(name)), 70 if is_single else 38)
        axes.set_title(heading, fontsize=9.5, parse_math=False)
        ticks = MaxNLocator(8 if is_single else 5, integer=True, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_locator(ticks)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.margins(x=0.01)
        yield axes, panel


def _styles(points: pd.DataFrame) -> dict[Any, dict[str, Any]]:
    """Give each label a look of its own, which it keeps in every panel."""
    styles = {}
    for number, (label, curve) in enumerate(points.groupby("label", sort=False)):
        lap, colour = divmod(number, len(COLOURS))
        lines = LEVEL_LINES if never_trains(curve) else LEARNER_LINES
        styles[label] = {
            "color": COLOURS[colour],
            "linestyle": lines[lap % len(lines)],
            "marker": "" if never_trains(curve) else MARKERS[number % len(MARKERS)],
            "markerfacecolor": "white" if lap % 2 else COLOURS[colour],
        }
    return styles


def _draw(axes: Axes, table: pd.DataFrame, label: str, style: dict[str, Any]) -> None:
    x, values = table.columns.to_numpy(float), table.to_numpy()
    every = 1 if len(x) <= 12 else (len(axes.lines) % (len(x) // 8), len(x) // 8)
    line = {"linewidth": 1.4, "markersize": 3.5, "markevery": every, **style}
    axes.plot(x, values.mean(axis=0), label=printable(label), **line)
    if len(values) > 1:
        low, high = interval(resampled_means(values))
        axes.fill_between(x, low, high, color=style["color"], alpha=0.14, linewidth=0)


def _rule_threshold(axes: Axes, threshold: float) -> None:
    axes.axhline(threshold, color="0.4", linestyle=":", linewidth=0.9, zorder=1)
    # The label stands outside the axes, where it can hide no curve.
    axes.annotate(
        f"threshold {threshold:g}",
        xy=(1, threshold),
        xycoords=("axes fraction", "data"),
        xytext=(3, 0),
        textcoords="offset points",
        rotation=90,
        va="center",
        color="0.3",
        fontsize=8,
    )


def _captioned(figure: Figure, epochs: bool, y_label: str, title: str | None) -> Figure:
    """Add the titles, and a legend below the panels."""
    x_label = "Epochs after the warm start" if epochs else "Real dialogs, warm start included"
    columns = figure.axes[0].get_gridspec().ncols  # type: ignore[union-attr]
    for axes in figure.axes[-columns:]:
        axes.set_xlabel(x_label)
    for axes in figure.axes[::columns]:
        axes.set_ylabel(y_label)
    letters = int(15 * figure.get_figwidth())
    if title:
        figure.suptitle(
            textwrap.fill(printable(title), letters * 3 // 4), fontsize=11, parse_math=False
        )
    lines = [line for axes in figure.axes for line in axes.lines if line.get_marker() != "None"]
    curves = {str(line.get_label()): line for line in lines}
    rows = math.ceil(len(curves) / max(1, letters // (max(map(len, curves)) + 9)))
    legend = figure.legend(
        curves.values(),
        curves,
        loc="outside lower center",
        ncols=math.ceil(len(curves) / rows),
        frameon=False,
        fontsize=9,
        columnspacing=1.4,
        handlelength=3,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.set_figheight(figure.get_figheight() + 0.19 * (rows - 1))
    return figure
