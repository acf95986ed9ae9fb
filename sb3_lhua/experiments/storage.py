"""The files of a comparison's folder.

``comparison.json`` says which runs make up each curve, and ``runs/`` holds a file for each
finished run. Everything else in the folder is derived from those.
"""

import json
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dialog_gym.common.files import atomic_write
from sb3_lhua.experiments.runs import Attempt, Run

FORMAT = 1
RUNS = Path("runs")
MODEL_FILE = "model.zip"
MANIFEST = "comparison.json"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **record}, indent=1) + "\n")


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text("utf-8-sig"))
        is_newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or was not written by lhua ({error!r})") from error
    if is_newer:
        raise ValueError(
            f"{path} has format {record['format']}, and this version reads up to {FORMAT}: "
            "upgrade sb3-lhua"
        )
    return record


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    inert = table.map(
        lambda v: f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v
    )
    write_text(path, inert.to_csv(index=False, float_format="%.6g", lineterminator="\n"))


class Folder:
    """A comparison's output folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> dict[str, Any]:
        if not (self.path / MANIFEST).is_file():
            raise ValueError(f"{self.path} holds no comparison: it has no {MANIFEST}")
        return read_record(self.path / MANIFEST)

    def claim(self, manifest: Mapping[str, Any]) -> None:
        """Begin a comparison here or go on with it. A folder that holds another is refused."""
        if (self.path / MANIFEST).exists():
            if difference := first_difference(self.manifest()["curves"], manifest["curves"]):
                raise ValueError(
                    f"{self.path} holds a different comparison ({difference}). Choose another "
                    f"--out, and add --reuse {self.path} to keep the runs that are the same."
                )
        elif taken := [
            found.name
            for name in ("runs", "results.csv", "summary.*", "*.png")
            for found in self.path.glob(name)
        ]:
            raise ValueError(f"{self.path} already holds {taken[0]}: choose another --out")
        write_record(self.path / MANIFEST, manifest)

    def run_file(self, key: str) -> Path:
        return self.path / "runs" / f"{key}.json"

    def error_file(self, key: str) -> Path:
        return self.path / "runs" / f"{key}.error.txt"

    def store(self, run: Run, attempt: Attempt) -> None:
        if attempt.error is not None:
            write_text(self.error_file(run.key), attempt.error)
            return
        record = {"run": run.description, "versions": attempt.versions, "points": attempt.points}
        write_record(self.run_file(run.key), record)
        self.error_file(run.key).unlink(missing_ok=True)

    def adopt(self, keys: Iterable[str], others: Iterable[Path]) -> None:
        """Copy in those of the runs that have finished anywhere under the other folders."""
        wanted = set(keys)
        for other in others:
            for file in other.expanduser().glob("**/runs/*.json"):
                if file.stem in wanted and not self.run_file(file.stem).exists():
                    write_record(self.run_file(file.stem), read_record(file))


def first_difference(there: Any, here: Any, place: str = "") -> str | None:
    """The first place where two JSON values differ, in words."""
    if there == here:
        return None
    if not (isinstance(there, dict) and isinstance(here, dict)):
        return f"{place.strip()} is {_brief(there)} there and {_brief(here)} here"
    name = next(key for key in (*there, *here) if there.get(key, ...) != here.get(key, ...))
    if name not in there or name not in here:
        return f"{place}{name} is only {'there' if name in there else 'here'}"
    return first_difference(there[name], here[name], f"{place}{name} ")


def _brief(value: Any) -> str:
    return textwrap.shorten(json.dumps(value), 50, placeholder=" ...")
