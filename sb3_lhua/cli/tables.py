"""Printing tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialog_gym.dialogs.transcript import printable

if TYPE_CHECKING:
    import pandas as pd


def print_summary(summary: "pd.DataFrame", remarks: Mapping[str, str]) -> None:
    """Print a comparison's summary, and what some of its curves have to add."""
    from sb3_lhua.experiments.tables import LEGEND, for_people

    for title, table in for_people(summary):
        if title:
            typer.secho(f"\n{printable(title)}", bold=True)
        print_table(table)
    typer.echo(f"\n{LEGEND}.")
    for name, remark in remarks.items():
        typer.echo(printable(f"{name} is {remark}"))


def print_table(table: "pd.DataFrame") -> None:
    """Print a table of text, in as many parts as the terminal's width calls for."""
    console = Console(highlight=False)
    labels = [printable(str(label)) for label in table.index]
    room = console.width - max(map(len, labels)) - 2
    parts: list[list[str]] = []
    left = 0
    for column in table.columns:
        width = max(map(len, [column, *table[column]])) + 3
        if width > left:
            parts.append([])
            left = room
        parts[-1].append(column)
        left -= width
    for columns in parts:
        part = Table("", *columns, box=box.SIMPLE_HEAD, show_edge=False)
        for label, cells in zip(labels, table[columns].to_numpy(), strict=True):
            part.add_row(*map(Text, [label, *cells]))
        typer.echo()
        console.print(part)
