"""Write the built-in tables and goals: ``python -m dialog_gym.domains.builtin.generate``.

The files are committed, so that no upgrade of Python or of a library changes a domain.
"""

import csv
from pathlib import Path
from random import Random

from dialog_gym.domains.builtin import FOLDER, showings
from dialog_gym.domains.builtin.recipe import Row

RECIPES = {"movie": showings}


def generate(folder: Path) -> None:
    for name, recipe in RECIPES.items():
        rng = Random(0)
        rows = recipe.make_rows(rng)
        goals = recipe.make_goals(rng, rows)
        _write(folder / name / "table.csv", rows)
        _write(
            folder / name / "goals.csv",
            [goal.constraints | dict.fromkeys(goal.requests, "?") for goal in goals],
        )


def _write(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    columns = dict.fromkeys(slot for row in sorted(rows, key=len, reverse=True) for slot in row)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    generate(FOLDER)
