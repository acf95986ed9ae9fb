"""Writing a first domain file for a table."""

import json
import os
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from dialog_gym.common.spelling import as_text, as_texts, by_name, fold, fold_name, tidy
from dialog_gym.domains.columns import AmbiguousColumnWarning, Columns, missing_values
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files.json_tables import parse_json
from dialog_gym.domains.files.loading import DOMAIN_FILE
from dialog_gym.domains.files.reading import blame, read_text
from dialog_gym.domains.files.schema import FORMAT
from dialog_gym.domains.files.tables import read_table
from dialog_gym.domains.limits import MAX_TABLE_BYTES
from dialog_gym.domains.notations.numbers import split_unit
from dialog_gym.domains.roles import RESERVED
from dialog_gym.domains.scales import ScaleReader
from dialog_gym.domains.table import Table

# L = 40 gives the agent 20 turns: 12 questions, 3 answers, the booking and thanks leave 3.
MAX_QUESTIONS = 12
MAX_GUESSED_QUESTIONS = 8
MAX_ANSWERS = 30
LONGEST_ASKED_VALUE = 40
# Offered in `missing` for the table's owner to keep or delete, since they can be values too.
MAYBE_MISSING = ("not available", "unknown", "tbd", "tba")

# The cells of each column, by the name of its slot.
SlotCells = dict[str, list[str]]

TEMPLATE = """\
format = {format}
name = {name}
table = {table}
{optional}
# What the agent can ask users for, in the order of asking.
ask = {ask}

# What the agent can look up and tell.
answer = {answer}
{unused}
# Goals are drawn from the table. For your own, name a table with a row for each:
# goals = "goals.csv"

# Use only the rows that have these values. A list allows any of its values.
{keep}

# A slot that goes into the booking but selects no rows. List it in ask too.
# [details]
# people = ["1", "2", "3", "4"]
"""


def init_domain(
    table: str | PathLike[str],
    out: str | PathLike[str] = DOMAIN_FILE,
    ontology: str | PathLike[str] | None = None,
    table_name: str | None = None,
    *,
    encoding: str | None = None,
    keep: Mapping[str, Any] | None = None,
    day_first: bool | None = None,
    decimal_mark: str | None = None,
) -> Path:
    """Write a working domain file for a table, and return its path. It never overwrites.

    :param table: A CSV, workbook, JSON, JSON Lines or SQLite file
    :param out: The ``.toml`` file to write, or a folder for ``domain.toml``
    :param ontology: A PyDial ontology, for the slots' roles. Otherwise they are guessed.
    :param table_name: Which table, view or sheet to read, if the file holds several
    :param encoding: The encoding of a text file that is not in UTF-8, such as ``"cp1252"``
    :param keep: Keep only the rows that have these values, as in ``{"status": "free"}``
    :param day_first: Whether ``03/01/2027`` is in January, if the table doesn't show it
    :param decimal_mark: ``"."`` or ``","``, if the table doesn't show what ``1,234`` means
    """
    table, out = Path(table).expanduser(), Path(out).expanduser()
    if out.suffix.lower() != ".toml":
        out /= DOMAIN_FILE
    if out.exists():
        raise FileExistsError(f"{out} exists already. Move it away, or choose another with --out")
    rows = read_table(table, name=table_name, encoding=encoding)
    keep = {name: as_texts(values) for name, values in (keep or {}).items()}
    reader = ScaleReader(day_first, decimal_mark)
    # The user gets any warning once, when the finished domain is loaded.
    with warnings.catch_warnings(action="ignore", category=AmbiguousColumnWarning):
        with blame(table):
            columns, missing = _clean(rows, keep, reader)
            slots = _slots_of(columns)
        ask, answer = _guess_roles(slots) if ontology is None else _read_roles(ontology, slots)
        with blame(table):
            Domain(rows=rows, ask=ask, answer=answer, missing=missing, keep=keep, **vars(reader))

    used = by_name([*ask, *answer])
    unused = ", ".join(name for name in columns.cells if name and fold_name(name) not in used)
    optional = {"table_name": table_name, "encoding": encoding, "missing": missing or None}
    optional |= vars(reader)
    text = TEMPLATE.format(
        format=FORMAT,
        name=_toml(tidy(table.stem).removesuffix("-dbase").removesuffix("_db")),
        table=_toml(_path_to(table.resolve(), out.resolve().parent).as_posix()),
        optional="".join(f"{k} = {_toml(v)}\n" for k, v in optional.items() if v is not None),
        ask=_toml(ask),
        answer=_toml(answer),
        unused=f"# Columns left out: {unused}\n" if unused else "",
        keep=f"keep = {_toml(keep)}" if keep else '# keep = { status = "free" }',
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write(text)
    return out


def _clean(rows: Table, keep: Mapping[str, Any], reader: ScaleReader) -> tuple[Columns, list[str]]:
    """Return the columns as the domain will have them, and the cells to list under ``missing``."""
    columns = Columns(rows, missing_values())
    if missing := _likely_gaps(columns):
        columns = Columns(rows, missing_values(missing))
    names = [split_unit(heading)[0] for heading in columns.cells]
    counts = Counter(map(fold_name, names))
    columns.drop_units(name for name in names if counts[fold_name(name)] == 1)
    columns.unify(list(columns.cells), reader)
    columns.keep(keep)
    return columns, missing


def _slots_of(columns: Columns) -> SlotCells:
    slots = {
        _slot_name(name): cells
        for name, cells in columns.cells.items()
        if fold_name(name) not in ("", *RESERVED) and any(cells)
    }
    if not slots:
        raise ValueError(f"no column can be a slot, as {' and '.join(RESERVED)} are reserved")
    return slots


def _slot_name(column: str) -> str:
    """Write ``Price Range`` and ``priceRange`` as ``price_range``."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", column))


def _path_to(table: Path, folder: Path) -> Path:
    """Name a table of the same project by a relative path, so that the project can be moved."""
    for project in (folder, folder.parent, Path.cwd().resolve()):
        is_shared = table.is_relative_to(project) and folder.is_relative_to(project)
        if is_shared and (project == folder or project != project.parent):
            return Path(os.path.relpath(table, folder))
    return table


def _likely_gaps(columns: Columns) -> list[str]:
    found: set[str] = set()
    for cells in columns.cells.values():
        values = set(map(fold, set(cells)))
        if "available" in values:
            return []
        found |= values.intersection(MAYBE_MISSING)
    return sorted(found)


def _guess_roles(columns: SlotCells) -> tuple[list[str], list[str]]:
    """Guess ``ask`` and ``answer``. Users choose by values that are short and recur."""
    slots = [slot for slot in columns if slot != "id"] or list(columns)
    values = {slot: set(columns[slot]) - {""} for slot in slots}

    def is_choice(slot: str) -> bool:
        filled = sum(map(bool, columns[slot]))
        is_short = sum(map(len, values[slot])) <= LONGEST_ASKED_VALUE * len(values[slot])
        return is_short and 2 * filled >= len(columns[slot]) and 1 < len(values[slot]) <= filled / 2

    def repeats(slot: str, other: str) -> bool:
        """Return whether two columns say the same, as a clinic and its phone number do."""
        if len(values[slot]) != len(values[other]):
            return False
        pairs = set(zip(columns[slot], columns[other], strict=True))
        return sum(map(all, pairs)) == len(values[slot])

    chosen: list[str] = []
    for slot in sorted(filter(is_choice, slots), key=lambda slot: len(values[slot])):
        if len(chosen) < MAX_GUESSED_QUESTIONS and not any(repeats(slot, c) for c in chosen):
            chosen.append(slot)
    # In a table too small for values to recur, the first columns are the best guess.
    ask = [slot for slot in slots if slot in chosen] or slots[: min(3, max(1, len(slots) - 1))]
    return ask, slots[:MAX_ANSWERS]


def _read_roles(ontology: str | PathLike[str], columns: SlotCells) -> tuple[list[str], list[str]]:
    """Read ``ask`` and ``answer`` from a PyDial ontology, less the slots that the table lacks."""
    path, slots = Path(ontology).expanduser(), by_name(columns)
    with blame(path):
        rules = parse_json(read_text(path, MAX_TABLE_BYTES))
        roles = []
        for key in ("system_requestable", "requestable"):
            if not isinstance(rules, dict) or not isinstance(rules.get(key), list):
                raise ValueError(f"a PyDial ontology has a list called {key!r}, and this has none")
            keys = dict.fromkeys(fold_name(str(name)) for name in rules[key])
            roles.append([slots[name] for name in keys if name in slots])
            if not roles[-1]:
                raise ValueError(f"{key}: none of these is a column of the table")
    return roles[0][:MAX_QUESTIONS], roles[1][:MAX_ANSWERS]


def _toml(value: Any) -> str:
    """Write a value as TOML, in which JSON's strings, numbers and lists are valid too."""
    if isinstance(value, Mapping):
        pairs = (f"{_toml(key)} = {_toml(item)}" for key, item in value.items())
        return "{ " + ", ".join(pairs) + " }"
    text = json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, list) and len(text) > 88:
        return "[\n" + textwrap.indent("".join(f"{_toml(item)},\n" for item in value), "    ") + "]"
    return text
