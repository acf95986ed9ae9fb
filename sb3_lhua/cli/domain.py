"""``lhua domain``: make a domain from a table, and check one."""

import shlex
import warnings
from pathlib import Path
from typing import Annotated

import typer

from dialog_gym.checking import check_domain
from dialog_gym.dialogs.transcript import printable
from dialog_gym.domains.files.drafting import init_domain
from dialog_gym.domains.files.loading import DOMAIN_FILE, UnknownValueWarning

app = typer.Typer(help="Make a domain from your own table, and check it.", no_args_is_help=True)


@app.command()
def init(
    table: Annotated[Path, typer.Argument(help="A CSV, JSON or SQLite file.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The .toml file to write, or a folder for it.")
    ] = Path(DOMAIN_FILE),
    ontology: Annotated[
        Path | None, typer.Option(help="A PyDial ontology, for the slots' roles.")
    ] = None,
    table_name: Annotated[
        str | None, typer.Option(help="Which table to read, if the file holds several.")
    ] = None,
) -> None:
    """Write a working domain file for a table. It never overwrites."""
    path = init_domain(table, out, ontology, table_name)
    typer.echo(f"{check_domain(path)}\n")
    typer.echo(printable(f"Wrote {path}. Next: lhua train --domain {shlex.quote(str(path))}"))


@app.command()
def check(
    domain: Annotated[
        str, typer.Argument(help="A domain file, its folder or a built-in domain's name.")
    ] = DOMAIN_FILE,
    max_turns: Annotated[int, typer.Option(help="L, which counts both sides' utterances.")] = 40,
) -> None:
    """Report a domain's rows and slots, the goals that can't be met, and the success ceiling."""
    with warnings.catch_warnings(action="ignore", category=UnknownValueWarning):
        typer.echo(check_domain(domain, max_turns))
