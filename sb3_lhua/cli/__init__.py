"""The ``lhua`` command. Commands import torch, pandas and matplotlib only when they run."""

from typing import Any

import typer
from typer.core import TyperGroup

from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli import domain
from sb3_lhua.cli.chat import chat
from sb3_lhua.cli.compare import compare
from sb3_lhua.cli.evaluate import evaluate
from sb3_lhua.cli.plot import plot
from sb3_lhua.cli.train import train


class PlainErrors(TyperGroup):
    """Reports bad input as a message and exit code 1, not as a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            lines = map(printable, f"Error: {error}".splitlines())
            typer.echo("\n".join(lines), err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=PlainErrors,
    help="Train, evaluate and compare task-oriented dialog policies.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train)
app.command()(evaluate)
app.command()(compare)
app.command()(plot)
app.command()(chat)
app.add_typer(domain.app, name="domain")
