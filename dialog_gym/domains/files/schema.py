"""The keys of a domain file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from dialog_gym.common.formats import check_format, validated
from dialog_gym.domains.files.reading import blame, read_text
from dialog_gym.domains.limits import MAX_TOML_BYTES

FORMAT = 1


class DomainFile(BaseModel):
    """A domain file. The keys that aren't about files are arguments of ``Domain``."""

    model_config = ConfigDict(extra="forbid")

    format: int = FORMAT
    name: str = ""
    table: str
    table_name: str | None = None
    encoding: str | None = None
    goals: str | None = None
    goals_table_name: str | None = None
    goals_encoding: str | None = None
    ask: list[str]
    answer: list[str] | None = None
    basic: list[str] | None = None
    lead: str | None = None
    slots: list[str] | None = None
    missing: list[str] = []
    day_first: bool | None = None
    decimal_mark: str | None = None
    keep: dict[str, Any] = {}
    details: dict[str, Any] = {}
    phrases: str | dict[str, Any] = {}

    def domain_arguments(self) -> dict[str, Any]:
        """Return the keys that go to ``Domain`` as they are."""
        about_table = {"table", "table_name", "encoding"}
        about_goals = {"goals", "goals_table_name", "goals_encoding"}
        return self.model_dump(exclude={"format", "name", "phrases", *about_table, *about_goals})


def read_toml(path: Path) -> dict[str, Any]:
    """Return the keys of a TOML file."""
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
    """Return the checked keys of a domain file."""
    keys = read_toml(path)
    # The format comes first, since a newer one may well have keys that this one lacks.
    if str(version := keys.get("format", FORMAT)).isdecimal():
        check_format(int(version), FORMAT, path)
    with blame(path):
        _check_placement(keys)
        return validated(DomainFile, keys)


def _check_placement(keys: dict[str, Any]) -> None:
    """Refuse a key that was added at the end of the file, where TOML gives it to a section."""
    for section in ("details", "keep", "phrases"):
        inner = keys.get(section)
        for key in ("table", "encoding", "day_first", "decimal_mark"):
            if (
                isinstance(inner, dict)
                and isinstance(inner.get(key), str | bool)
                and key not in keys
            ):
                raise ValueError(f"the key {key!r} belongs above [{section}]")
