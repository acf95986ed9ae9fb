"""The ``lhua`` command. Commands import torch, pandas and matplotlib only when they run."""

import io
import sys
import warnings
from typing import Any

import typer
from typer.core import TyperGroup

from dialog_gym.common.importing import search_current_folder
from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli import domain
from sb3_lhua.cli.chat import chat
from sb3_lhua.cli.compare import compare
from sb3_lhua.cli.evaluate import evaluate
from sb3_lhua.cli.plot import plot
from sb3_lhua.cli.serve import serve
from sb3_lhua.cli.summary import summary
from sb3_lhua.cli.train import train


class PlainOutput(TyperGroup):
    """Reports bad input and warnings as plain messages, and prints in any encoding."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Redirected output on Windows is in a legacy code page, which lacks most letters.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: Any) -> Any:
        # As with `python -m`, the user's own modules can be in the current folder.
        search_current_folder()
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _tell(f"Warning: {message}")
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            _tell(f"Error: {error}")
            raise typer.Exit(1) from error


def _tell(message: str) -> None:
    typer.echo("\n".join(map(printable, message.splitlines())), err=True)


app = typer.Typer(
    cls=PlainOutput,
    help="Train, evaluate, compare and serve task-oriented dialog policies.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train)
app.command()(evaluate)
app.command()(compare)
app.command()(summary)
app.command()(plot)
app.command()(chat)
app.command()(serve)
app.add_typer(domain.app, name="domain")
