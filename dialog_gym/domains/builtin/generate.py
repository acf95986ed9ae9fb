"""Write the built-in tables and goals: ``python -m dialog_gym.domains.builtin.generate``.

The files are committed, so that no upgrade of Python or of a library changes a domain.
"""

import csv
from collections.abc import Sequence
from pathlib import Path
from random import Random

from dialog_gym.domains.builtin import FOLDER, restaurants, rides, showings
from dialog_gym.domains.builtin.recipe import Row
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files.schema import read_domain_file
from dialog_gym.goals import Goal

RECIPES = {"movie": showings, "restaurant": restaurants, "taxi": rides}


def generate(folder: Path) -> None:
    for name, recipe in RECIPES.items():
        rng = Random(0)
        rows = recipe.make_rows(rng)
        goals = showings.make_goals(rng, rows) if recipe is showings else _drawn_goals(name, rows)
        _write(folder / name / "table.csv", rows)
        _write(
            folder / name / "goals.csv",
            [goal.constraints | dict.fromkeys(goal.requests, "?") for goal in goals],
        )


def _drawn_goals(name: str, rows: list[Row]) -> Sequence[Goal]:
    file = read_domain_file(FOLDER / name / "domain.toml")
    return Domain(rows=rows, **file.model_dump(include={"ask", "answer", "lead", "details"})).goals


def _write(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    columns = dict.fromkeys(slot for row in sorted(rows, key=len, reverse=True) for slot in row)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    generate(FOLDER)
