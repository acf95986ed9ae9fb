"""Goals in a table: a row for each, with ``?`` under the slots that the user asks for."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from dialog_gym.common.spelling import as_text, by_name, fold, fold_name
from dialog_gym.domains.columns import FORMULA_ERRORS
from dialog_gym.domains.files.reading import blame
from dialog_gym.domains.limits import MAX_GOALS, check_limit
from dialog_gym.domains.table import Table
from dialog_gym.goals import Goal

REQUEST = "?"
# Columns that are the author's own, unless they are slots.
REMARKS = frozenset(["#", "id", "goal", "note", "notes", "comment", "comments", "remarks"])


def read_goals(
    path: Path, table: Table, slots: Collection[str], missing: frozenset[str]
) -> tuple[list[Goal], list[str]]:
    """Return the goals of a file's table as it spells them, and the place of each."""
    with blame(path):
        check_limit(len(table.rows), MAX_GOALS, "goals")
    remarks = REMARKS - by_name(slots).keys()
    places = [f"{path}: {table.place(index)}" for index in range(len(table.rows))]
    goals = []
    for row, place in zip(table.rows, places, strict=True):
        with blame(place):
            goals.append(_goal(_flatten(row), remarks, missing))
    return goals, places


def _flatten(row: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Return a row's cells. In JSON, a goal may have ``constraints`` and ``requests`` instead."""
    if not isinstance(row.get("constraints"), dict):
        return list(row.items())
    others = dict(row)
    constraints, requests = others.pop("constraints"), others.pop("requests", None) or []
    if not isinstance(requests, list):
        raise ValueError(f"requests must be a list of slots, not {requests!r:.40}")
    return [*constraints.items(), *((str(slot), REQUEST) for slot in requests), *others.items()]


def _goal(cells: list[tuple[str, Any]], remarks: frozenset[str], missing: frozenset[str]) -> Goal:
    constraints, requests = {}, []
    for name, cell in cells:
        if not (value := as_text(cell)) or fold_name(name) in remarks:
            continue
        if value.strip() in FORMULA_ERRORS:
            raise ValueError(f"{name!r} holds the spreadsheet error {value}")
        if (folded := fold(value)) == REQUEST:
            requests.append(name)
        elif folded not in missing:
            constraints[name] = value
    if not constraints:
        raise ValueError("a goal needs a value for at least one slot")
    return Goal(constraints, requests)
