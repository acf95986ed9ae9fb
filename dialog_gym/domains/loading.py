"""Reading a domain file."""

import csv
import tomllib
from os import PathLike
from pathlib import Path

from dialog_gym.domain import Domain
from dialog_gym.goals import Goal


def load_domain(path: str | PathLike[str]) -> Domain:
    """The domain that a TOML file describes."""
    path = Path(path)
    spec = tomllib.loads(path.read_text("utf-8"))
    del spec["format"]
    rows = _read(path.parent / spec.pop("table"))
    spec["phrases"] = tomllib.loads((path.parent / spec["phrases"]).read_text("utf-8"))
    spec["goals"] = [
        Goal({s: v for s, v in row.items() if v != "?"}, [s for s, v in row.items() if v == "?"])
        for row in _read(path.parent / spec["goals"])
    ]
    return Domain(rows=rows, **spec)


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [{s: v for s, v in row.items() if v} for row in csv.DictReader(file)]
