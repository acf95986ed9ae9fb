"""The files of a comparison's folder.

``comparison.json`` says which runs make up each curve, and ``runs/`` holds a file for each
finished run. Everything else in the folder is derived from those.
"""

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dialog_gym.common.files import atomic_write, sole_writer
from dialog_gym.common.formats import check_format
from sb3_lhua.experiments.runs import Attempt, Run

# Format 2 only adds keys, so a reader gives each new key a default.
FORMAT = 2
RUNS = Path("runs")
MANIFEST = "comparison.json"
# These say how a curve is shown, and have no part in what its runs are.
CAPTIONS = ("env_name",)


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **record}, indent=1) + "\n")


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text("utf-8-sig"))
        found = int(record["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or was not written by lhua ({error!r})") from error
    check_format(found, FORMAT, path)
    return record


class Folder:
    """A comparison's output folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> dict[str, Any]:
        if not (self.path / MANIFEST).is_file():
            raise ValueError(f"{self.path} holds no comparison: it has no {MANIFEST}")
        return read_record(self.path / MANIFEST)

    @contextmanager
    def claimed(self, manifest: Mapping[str, Any]) -> Iterator[None]:
        """Begin a comparison here or go on with it, as the folder's only writer.

        A folder that holds another comparison is refused.
        """
        with sole_writer(self.path / MANIFEST):
            self._check_is_free_for(manifest)
            write_record(self.path / MANIFEST, manifest)
            yield

    def _check_is_free_for(self, manifest: Mapping[str, Any]) -> None:
        if (self.path / MANIFEST).exists():
            there, here = _runs_in(self.manifest()), _runs_in(manifest)
            if difference := _edited_code(there, here) or first_difference(there, here):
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

    def run_file(self, key: str) -> Path:
        return self.path / "runs" / f"{key}.json"

    def error_file(self, key: str) -> Path:
        return self.path / "runs" / f"{key}.error.txt"

    def store(self, run: Run, attempt: Attempt) -> None:
        if attempt.error is not None:
            write_text(self.error_file(run.key), attempt.error)
            return
        record = {"run": run.description, "versions": attempt.versions, "points": attempt.points}
        write_record(self.run_file(run.key), record | {"remark": attempt.remark})
        self.error_file(run.key).unlink(missing_ok=True)

    def adopt(self, keys: Iterable[str], others: Iterable[Path]) -> None:
        """Copy in those of the runs that have finished anywhere under the other folders."""
        wanted = set(keys)
        for other in others:
            for file in other.expanduser().glob("**/runs/*.json"):
                if file.stem in wanted and not self.run_file(file.stem).exists():
                    write_record(self.run_file(file.stem), read_record(file))


def _runs_in(manifest: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: {key: value for key, value in curve.items() if key not in CAPTIONS}
        for name, curve in manifest["curves"].items()
    }


def _edited_code(there: Mapping[str, Any], here: Mapping[str, Any]) -> str | None:
    for name in there.keys() & here.keys():
        if "code" not in there[name]:
            return "an earlier release ran it"
        old, new = there[name]["code"], here[name]["code"]
        if edited := [module for module in new if old.get(module, new[module]) != new[module]]:
            return f"the source of {' and '.join(edited)} has changed since it ran"
    return None


def first_difference(there: Any, here: Any, place: str = "") -> str | None:
    """Return the first place where two JSON values differ, in words."""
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
