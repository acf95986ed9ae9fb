"""Writing a first domain file for a table."""

import json
import re
import textwrap
from os import PathLike
from pathlib import Path
from typing import Any

from dialog_gym.common.spelling import by_name, fold, fold_name, tidy
from dialog_gym.domains.columns import Columns, clean_columns, missing_values
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files.loading import DOMAIN_FILE
from dialog_gym.domains.files.schema import FORMAT
from dialog_gym.domains.files.tables import blame, parse_json, read_table, read_text
from dialog_gym.domains.limits import MAX_TABLE_BYTES
from dialog_gym.domains.roles import RESERVED

# L = 40 gives the agent 20 turns: 12 questions, 3 answers, the booking and thanks leave 3.
MAX_QUESTIONS = 12
MAX_GUESSED_QUESTIONS = 8
MAX_ANSWERS = 30
LONGEST_ASKED_VALUE = 40
# Offered in `missing` for the table's owner to keep or delete, since they can be values too.
MAYBE_MISSING = ("not available", "unknown", "tbd", "tba")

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

# A slot that goes into the booking but selects no rows. List it in ask too.
# [details]
# people = ["1", "2", "3", "4"]
"""


def init_domain(
    table: str | PathLike[str],
    out: str | PathLike[str] = DOMAIN_FILE,
    ontology: str | PathLike[str] | None = None,
    table_name: str | None = None,
) -> Path:
    """Write a working domain file for a table, and return its path. It never overwrites.

    :param out: The ``.toml`` file to write, or a folder for ``domain.toml``
    :param ontology: A PyDial ontology, for the slots' roles. Otherwise they are guessed.
    :param table_name: Which table to read, if the file holds several
    """
    table, out = Path(table).expanduser(), Path(out).expanduser()
    if out.suffix.lower() != ".toml":
        out /= DOMAIN_FILE
    if out.exists():
        raise FileExistsError(f"{out} exists already. Move it away, or choose another with --out")
    rows = read_table(table, name=table_name).rows
    with blame(table):
        everything = clean_columns(rows, missing_values())
        if missing := _likely_gaps(everything):
            everything = clean_columns(rows, missing_values(missing))
        columns = {
            _slot_name(name): cells
            for name, cells in everything.items()
            if fold_name(name) not in ("", *RESERVED) and any(cells)
        }
        if not columns:
            raise ValueError(f"no column can be a slot, as {' and '.join(RESERVED)} are reserved")
    ask, answer = _guess_roles(columns) if ontology is None else _read_roles(ontology, columns)
    with blame(table):
        Domain(rows=rows, ask=ask, answer=answer, missing=missing)

    used = by_name([*ask, *answer])
    unused = ", ".join(name for name in everything if name and fold_name(name) not in used)
    optional = {"table_name": table_name, "missing": missing}
    source, folder = table.resolve(), out.resolve().parent
    source = source.relative_to(folder) if source.is_relative_to(folder) else source
    text = TEMPLATE.format(
        format=FORMAT,
        name=_toml(tidy(table.stem).removesuffix("-dbase").removesuffix("_db")),
        table=_toml(source.as_posix()),
        optional="".join(f"{key} = {_toml(value)}\n" for key, value in optional.items() if value),
        ask=_toml(ask),
        answer=_toml(answer),
        unused=f"# Columns left out: {unused}\n" if unused else "",
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write(text)
    return out


def _slot_name(column: str) -> str:
    """``Price Range`` and ``priceRange`` as ``price_range``."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", column))


def _likely_gaps(columns: Columns) -> list[str]:
    found: set[str] = set()
    for cells in columns.values():
        values = set(map(fold, set(cells)))
        if "available" in values:
            return []
        found |= values.intersection(MAYBE_MISSING)
    return sorted(found)


def _guess_roles(columns: Columns) -> tuple[list[str], list[str]]:
    """Users choose by the columns whose values are short and shared by several rows."""
    slots = [slot for slot in columns if slot != "id"] or list(columns)
    values = {slot: set(columns[slot]) - {""} for slot in slots}

    def is_choice(slot: str) -> bool:
        filled = sum(map(bool, columns[slot]))
        is_short = sum(map(len, values[slot])) <= LONGEST_ASKED_VALUE * len(values[slot])
        return is_short and 2 * filled >= len(columns[slot]) and 1 < len(values[slot]) <= filled / 2

    def repeats(slot: str, other: str) -> bool:
        """Whether the two say the same, as a clinic and its phone number do."""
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


def _read_roles(ontology: str | PathLike[str], columns: Columns) -> tuple[list[str], list[str]]:
    """A PyDial ontology's roles. It may name slots that its database lacks."""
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
    """JSON's strings, and its lists of them, are TOML too."""
    text = json.dumps(value, ensure_ascii=False)
    if isinstance(value, list) and len(text) > 88:
        return "[\n" + textwrap.indent("".join(f"{_toml(item)},\n" for item in value), "    ") + "]"
    return text
