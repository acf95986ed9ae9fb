"""``lhua plot``."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

if TYPE_CHECKING:
    import pandas as pd

    from sb3_lhua.experiments import Results


class Show(StrEnum):
    SUCCESS = "success"
    RETURN = "return"
    TURNS = "turns"
    FAILED = "failed"
    USELESS = "useless"
    K = "k"


COLUMNS = {
    Show.SUCCESS: "success",
    Show.RETURN: "mean_return",
    Show.TURNS: "mean_turns",
    Show.FAILED: "failed_dialogs",
    Show.USELESS: "useless_share",
}


def plot(
    folders: Annotated[list[Path], typer.Argument(help="Output folders of lhua compare.")],
    show: Annotated[
        Show | None, Option(help="One figure. By default success, and k where it varies.")
    ] = None,
    out: Annotated[Path | None, Option(help="A .png, .pdf or .svg file for one figure.")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Draw just these curves, in this order.")
    ] = None,
    task: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Draw just these tasks, in this order.")
    ] = None,
    panels: Annotated[
        bool, Option("--panels", help="A panel for each environment, where there are no tasks.")
    ] = False,
    epochs: Annotated[
        bool, Option("--epochs", help="Count epochs after the warm start, not real dialogs.")
    ] = False,
    log_x: Annotated[bool, Option("--log-x", help="A logarithmic x-axis for the curves.")] = False,
    window: Annotated[int, Option(min=1, help="The epochs that each mean of k covers.")] = 25,
    title: Annotated[str | None, Option(help="A title above the figure.")] = None,
) -> None:
    """Draw comparisons' learning curves with 95% bands, and k over time."""
    from sb3_lhua.experiments import Results
    from sb3_lhua.experiments.plots import plot_curves, plot_k, save_figure

    every = [Results(folder) for folder in dict.fromkeys(folders)]
    points = _chosen(_chosen(_joined(every, panels), "label", only), "task", task)
    k_varies = (points.groupby(["task", "label"])["mean_k"].nunique() > 1).any()
    for figure_of in [show] if show else [Show.SUCCESS, *[Show.K] * int(k_varies and not out)]:
        if figure_of is Show.K:
            figure = plot_k(points, window=window, epochs=epochs, title=title)
        else:
            metric, threshold = COLUMNS[figure_of], every[0].report["threshold"]
            figure = plot_curves(
                points, metric, epochs=epochs, log_x=log_x, threshold=threshold, title=title
            )
        path = out or folders[0] / f"{figure_of}.png"
        save_figure(figure, path)
        typer.echo(path)


def _joined(every: "list[Results]", by_env: bool) -> "pd.DataFrame":
    """Return the points of several comparisons. A label that is taken gets its folder's name."""
    import pandas as pd

    curves = {}
    for results in every:
        points = results.points
        if points.empty:
            raise ValueError(f"No run has finished in {results.folder}")
        if results.unfinished:
            typer.echo(f"{results.folder} lacks {results.unfinished} of its runs.", err=True)
        if by_env:
            points = points.assign(task=points["task"].where(points["task"] != "", points["env"]))
        for (task, label), curve in points.groupby(["task", "label"], sort=False):
            name = f"{label} ({results.folder})" if (task, label) in curves else str(label)
            curves[task, name] = curve.assign(label=name)
    return pd.concat(curves.values(), ignore_index=True)


def _chosen(points: "pd.DataFrame", column: str, names: list[str] | None) -> "pd.DataFrame":
    """Return the points that have these names in a column, in the order of the names."""
    import pandas as pd

    from sb3_lhua.experiments.summary import find_label

    if not names:
        return points
    what = "curve" if column == "label" else column
    labels = dict.fromkeys(find_label(name, points[column], what) for name in names)
    return pd.concat(points[points[column] == label] for label in labels)
