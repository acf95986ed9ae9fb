"""``lhua plot``."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option


class Show(StrEnum):
    SUCCESS = "success"
    RETURN = "return"
    TURNS = "turns"
    K = "k"


def plot(
    folders: Annotated[list[Path], typer.Argument(help="Output folders of lhua compare.")],
    show: Annotated[
        Show | None, Option(help="One figure. By default success, and k where it varies.")
    ] = None,
    out: Annotated[Path | None, Option(help="A .png, .pdf or .svg file for one figure.")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Draw just these curves, in this order.")
    ] = None,
    epochs: Annotated[
        bool, Option("--epochs", help="Count epochs after the warm start, not real dialogs.")
    ] = False,
    log_x: Annotated[bool, Option("--log-x", help="A logarithmic x-axis for the curves.")] = False,
    window: Annotated[int, Option(min=1, help="The epochs that each mean of k covers.")] = 25,
    title: Annotated[str | None, Option(help="A title above the figure.")] = None,
) -> None:
    """Draw comparisons' learning curves with 95% bands, and k over time."""
    import pandas as pd

    from dialog_gym.common.spelling import unknown_name
    from sb3_lhua.experiments import Results
    from sb3_lhua.experiments.plots import plot_curves, plot_k, save_figure

    every = [Results(folder) for folder in dict.fromkeys(folders)]
    curves = {}
    for results in every:
        if results.points.empty:
            raise ValueError(f"No run has finished in {results.folder}")
        if results.unfinished:
            typer.echo(f"{results.folder} lacks {results.unfinished} of its runs.", err=True)
        for label, curve in results.points.groupby("label", sort=False):
            name = f"{label!s} ({results.folder})" if label in curves else str(label)
            curves[name] = curve.assign(label=name)
    for label in set(only or ()) - curves.keys():
        raise unknown_name("curve", label, curves)
    points = pd.concat(curves[label] for label in dict.fromkeys(only or curves))

    k_varies = (points.groupby("label")["mean_k"].nunique() > 1).any()
    for figure_of in [show] if show else [Show.SUCCESS, *[Show.K] * int(k_varies and not out)]:
        if figure_of is Show.K:
            figure = plot_k(points, window=window, epochs=epochs, title=title)
        else:
            metric = "success" if figure_of is Show.SUCCESS else f"mean_{figure_of}"
            threshold = every[0].report["threshold"]
            figure = plot_curves(
                points, metric, epochs=epochs, log_x=log_x, threshold=threshold, title=title
            )
        path = out or folders[0] / f"{figure_of}.png"
        save_figure(figure, path)
        typer.echo(path)
