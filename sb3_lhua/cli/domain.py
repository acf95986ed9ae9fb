"""``lhua domain``: make a domain from a table, and check one."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from dialog_gym.checking import DomainReport, check_domain
from dialog_gym.dialogs.transcript import printable
from dialog_gym.domains.files.drafting import init_domain
from dialog_gym.domains.files.loading import DOMAIN_FILE, UnknownValueWarning
from sb3_lhua.cli.options import quoted

app = typer.Typer(help="Make a domain from your own table, and check it.", no_args_is_help=True)


@app.command()
def init(
    table: Annotated[
        Path, typer.Argument(help="A CSV, workbook, JSON, JSON Lines or SQLite file.")
    ],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The .toml file to write, or a folder for it.")
    ] = Path(DOMAIN_FILE),
    ontology: Annotated[
        Path | None, typer.Option(help="A PyDial ontology, for the slots' roles.")
    ] = None,
    table_name: Annotated[
        str | None,
        typer.Option("--table-name", "--sheet", help="Which table, view or sheet to read."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The encoding of a text file, such as cp1252 or utf-16.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Keep only such rows. It can be repeated."),
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read a date such as 03/01/2027."),
    ] = None,
    decimal_mark: Annotated[
        str | None, typer.Option(help="'.' or ',', which settles how to read 1,234.")
    ] = None,
) -> None:
    """Write a working domain file for a table. It never overwrites."""
    conditions: dict[str, list[str]] = {}
    for pair in keep or ():
        column, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"--keep takes COLUMN=VALUE, such as status=free, not {pair!r}")
        conditions.setdefault(column.strip(), []).append(value)
    path = init_domain(
        table,
        out,
        ontology,
        table_name,
        encoding=encoding,
        keep=conditions,
        day_first=day_first,
        decimal_mark=decimal_mark,
    )
    _show(check_domain(path))
    typer.echo()
    typer.echo(printable(f"Wrote {path}. Next: lhua train --domain {quoted(path)}"))


@app.command()
def check(
    domain: Annotated[
        str, typer.Argument(help="A domain file, its folder or a built-in domain's name.")
    ] = DOMAIN_FILE,
    max_turns: Annotated[int, typer.Option(help="L, which counts both sides' utterances.")] = 40,
) -> None:
    """Report a domain's rows and slots, the goals that can't be met, and the success ceiling."""
    with warnings.catch_warnings(action="ignore", category=UnknownValueWarning):
        _show(check_domain(domain, max_turns))


def _show(report: DomainReport) -> None:
    if notes := report.notes():
        typer.echo(f"{notes}\n", err=True)
    typer.echo(report.summary())
