"""The keys of a domain file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from dialog_gym.common.spelling import hint
from dialog_gym.domains.files.tables import blame, read_text
from dialog_gym.domains.limits import MAX_TOML_BYTES

FORMAT = 1


class DomainFile(BaseModel):
    """``table``, ``goals`` and ``phrases`` name files; ``Domain`` explains the rest."""

    model_config = ConfigDict(extra="forbid")

    format: int = FORMAT
    name: str = ""
    table: str
    table_name: str | None = None
    goals: str | None = None
    ask: list[str]
    answer: list[str] | None = None
    basic: list[str] | None = None
    lead: str | None = None
    slots: list[str] | None = None
    missing: list[str] = []
    details: dict[str, Any] = {}
    phrases: str | dict[str, Any] = {}


def read_toml(path: Path) -> dict[str, Any]:
    with blame(path):
        text = read_text(path, MAX_TOML_BYTES)
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            # Quoted, the line shows up a no-break space or a backslash.
            number = re.search(r"at line (\d+)", str(error))
            line = text.split("\n")[int(number[1]) - 1 if number else -1]
            raise ValueError(f"it is not TOML: {error} {line!r:.80}") from None


def read_domain_file(path: Path) -> DomainFile:
    keys = read_toml(path)
    with blame(path):
        # First, since a newer format may well have keys that this one lacks.
        if str(version := keys.get("format", FORMAT)) != str(FORMAT):
            raise ValueError(
                f"format: this version of dialog-gym reads format {FORMAT}, not {version!r}. "
                "A newer format needs a newer version"
            )
        try:
            return DomainFile.model_validate(keys)
        except ValidationError as error:
            raise ValueError(_explain(error)) from None


def _explain(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the misspelling says more.
    fault = max(error.errors(), key=lambda fault: fault["type"] == "extra_forbidden")
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        known = DomainFile.model_fields
        return f"{key!r} is not a key{hint(key, known) or '; the keys are ' + ', '.join(known)}"
    if fault["type"] == "missing":
        return f"the key {key!r} is missing. It belongs above any [section]"
    return f"{key}: {fault['msg'].replace('Input', repr(fault['input'])[:60], 1)}"
