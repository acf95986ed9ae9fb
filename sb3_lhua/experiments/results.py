"""Reading a comparison's folder."""

import os
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sb3_lhua.experiments.storage import Folder, read_record, write_csv, write_text
from sb3_lhua.experiments.summary import summarise, to_markdown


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
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        files = Folder(self.folder)
        manifest = files.manifest()
        self.report = manifest["report"]
        self.failures: list[Failure] = []
        self.unfinished = 0
        rows = []
        for label, curve in manifest["curves"].items():
            for seed, key in curve["runs"].items():
                if not files.run_file(key).exists():
                    self.unfinished += 1
                    if (file := files.error_file(key)).exists():
                        cause = file.read_text("utf-8").strip().rpartition("\n")[2]
                        self.failures.append(Failure(f"{label}, {seed}", cause, file))
                    continue
                record = read_record(files.run_file(key))
                names = {name: record["run"][name] for name in ("algorithm", "masked", "seed")}
                rows += [{"label": label, **names, **point} for point in record["points"]]
        self.points = pd.DataFrame(rows)

    def summary(self) -> pd.DataFrame:
        """One row for each curve and measure, with a 95% interval and the worst seed."""
        if self.points.empty:
            raise ValueError(f"No run has finished in {self.folder}")
        return summarise(self.points, **self.report)

    def write_tables(self) -> None:
        if self.points.empty:
            return
        summary = self.summary()
        write_csv(self.folder / "results.csv", self.points)
        write_csv(self.folder / "summary.csv", summary)
        write_text(self.folder / "summary.md", to_markdown(summary))
