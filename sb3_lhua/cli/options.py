"""Options that several commands share."""

import json
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from sb3_lhua.saving.locating import anchored

ENV_PANEL = "Environment"
WORDS = {"true": True, "false": False, "none": None}

EnvId = Annotated[
    str | None,
    typer.Option("--env", metavar="ID", help="The environment's id.", rich_help_panel=ENV_PANEL),
]
DomainFile = Annotated[
    Path | None,
    typer.Option("--domain", help="Your own domain file.", rich_help_panel=ENV_PANEL),
]
Noise = Annotated[
    float | None,
    typer.Option(
        "--noise",
        "--slot-error-rate",
        help="The chance that a slot is misheard.",
        rich_help_panel=ENV_PANEL,
    ),
]
UserName = Annotated[
    str | None,
    typer.Option(
        "--user",
        metavar="NAME",
        help="The user, such as chatty, people or module:Class.",
        rich_help_panel=ENV_PANEL,
    ),
]
EnvOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--env-option",
        "-e",
        metavar="KEY=VALUE",
        help="An argument of the environment, such as goals=train or actions=slots.",
        rich_help_panel=ENV_PANEL,
    ),
]
EvalEnvId = Annotated[
    str | None,
    typer.Option(
        "--eval-env",
        metavar="ID",
        help="Another environment to test on.",
        rich_help_panel=ENV_PANEL,
    ),
]
EvalUserName = Annotated[
    str | None,
    typer.Option(
        "--eval-user", metavar="NAME", help="Another user to test with.", rich_help_panel=ENV_PANEL
    ),
]
EvalOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--eval-option",
        metavar="KEY=VALUE",
        help="An argument that differs for evaluation, such as goals=test.",
        rich_help_panel=ENV_PANEL,
    ),
]


def parse_value(text: str) -> Any:
    """Read a number, a boolean, a list or a table as JSON spells it. Anything else is text."""
    text = text.strip()
    try:
        return WORDS[text.lower()] if text.lower() in WORDS else json.loads(text)
    except ValueError:
        return text


def parse_list(text: str) -> list[Any]:
    """Read values between commas, with or without brackets round them."""
    for spelling in (text, f"[{text}]"):
        if isinstance(values := parse_value(spelling), list):
            return values
    return [parse_value(item) for item in text.split(",") if item.strip()]


def split_pairs(pairs: Iterable[str] | None) -> dict[str, str]:
    found = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise ValueError(f"Write {pair!r} as KEY=VALUE")
        found[key.strip()] = value
    return found


def parse_pairs(pairs: Iterable[str] | None) -> dict[str, Any]:
    return {key: parse_value(value) for key, value in split_pairs(pairs).items()}


def env_kwargs(
    domain: Path | None, noise: float | None, options: Iterable[str] | None, user: str | None = None
) -> dict[str, Any]:
    """Return the arguments of ``gym.make`` that the environment's flags stand for."""
    kwargs = parse_pairs(options)
    if domain is not None:
        kwargs["domain"] = str(domain)
    if noise is not None:
        kwargs["slot_error_rate"] = noise
    if user is not None:
        kwargs["user"] = user
    return anchored(kwargs, Path.cwd())


def quoted(path: str | os.PathLike[str]) -> str:
    """Return a path as it should be typed in a command, for cmd.exe as for a POSIX shell."""
    text = os.fspath(path)
    if re.fullmatch(r"[\w./:-]+", text):
        return text
    # Inside double quotes, only these characters are special to a POSIX shell.
    return shlex.quote(text) if os.name != "nt" and re.search(r'["$`\\!]', text) else f'"{text}"'
