"""Reading a comparison's folder."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sb3_lhua.experiments.contenders import is_from_scratch
from sb3_lhua.experiments.envs import in_words
from sb3_lhua.experiments.storage import Folder, read_record, write_text
from sb3_lhua.experiments.summary import find_label, summarise
from sb3_lhua.experiments.tables import WRITERS, to_csv


class Failure(NamedTuple):
    """A run that failed, the last line of its error, and the file that holds all of it."""

    run: str
    cause: str
    file: Path


class Results:
    """The runs that have finished in a comparison's folder, which may still be filling.

    :ivar points: One row for each evaluation of each run
    :ivar failures: The runs whose latest attempt failed
    :ivar unfinished: How many runs have no result, the failures included
    :ivar remarks: What some curves have to add, such as the script that ``best-script`` found
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        files = Folder(self.folder)
        manifest = files.manifest()
        self.report = manifest["report"]
        self.failures: list[Failure] = []
        self.unfinished = 0
        self.remarks: dict[str, str] = {}
        self._labels = []
        rows = []
        for name, curve in manifest["curves"].items():
            columns = _columns_of(name, curve)
            self._labels.append(columns["label"])
            for seed, key in curve["runs"].items():
                if not files.run_file(key).exists():
                    self.unfinished += 1
                    if (file := files.error_file(key)).exists():
                        cause = file.read_text("utf-8").strip().rpartition("\n")[2]
                        self.failures.append(Failure(f"{name}, {seed}", cause, file))
                    continue
                record = read_record(files.run_file(key))
                if record.get("remark"):
                    self.remarks[name] = record["remark"]
                rows += [columns | {"seed": record["run"]["seed"]} | it for it in record["points"]]
        self.points = pd.DataFrame(rows)

    def summary(self, **changes: Any) -> pd.DataFrame:
        """Return one row for each curve and measure, with a 95% interval and the worst seed.

        :param changes: A ``threshold``, ``report_at``, ``lowest_from`` or ``baseline`` to use in
            place of the comparison's own
        """
        if self.points.empty:
            raise ValueError(f"No run has finished in {self.folder}")
        evaluated = sorted(set(self.points["real_dialogs"]))
        for budget in changes.get("report_at", ()):
            if budget not in evaluated:
                raise ValueError(f"No run was evaluated at {budget!r} dialogs, only at {evaluated}")
        report = self.report | changes
        if report.get("baseline"):
            report["baseline"] = find_label(report["baseline"], self._labels)
        return summarise(self.points, **report)

    def write_tables(self) -> None:
        """Write ``results.csv``, and the summary as CSV, Markdown and LaTeX."""
        if self.points.empty:
            return
        write_text(self.folder / "results.csv", to_csv(self.points))
        summary = self.summary()
        for suffix, to_text in WRITERS.items():
            write_text(self.folder / f"summary{suffix}", to_text(summary))


def _columns_of(name: str, curve: dict[str, Any]) -> dict[str, Any]:
    """Return the columns that say which curve a point is on. Format 1 had no tasks or names."""
    env, algorithm = curve["env"], curve["algorithm"]
    arguments = {key: value for key, value in env["kwargs"].items() if key != "domain"}
    return {
        "task": curve.get("task", ""),
        "label": curve.get("label", name),
        "algorithm": algorithm if isinstance(algorithm, str) else algorithm["class"],
        "env": curve.get("env_name") or in_words(env["id"], arguments),
        "masked": curve["masked"],
        "from_scratch": is_from_scratch(curve["settings"]),
    }
