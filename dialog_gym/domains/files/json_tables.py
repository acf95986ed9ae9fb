"""Tables in JSON and JSON Lines, in the shapes that people and pandas write."""

import json
import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from dialog_gym.common.spelling import as_text, fold_name, repeated
from dialog_gym.domains.files.reading import blame, choose_table
from dialog_gym.domains.limits import MAX_ROWS, check_limit, check_table_size
from dialog_gym.domains.table import Table

SAMPLE_SIZE = 50


def parse_json(text: str) -> Any:
    """Return what a JSON text holds. An object may not repeat a key."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 20) : error.pos + 20]
        place = f"line {error.lineno} " if "\n" in text else ""
        raise ValueError(
            f"it is not JSON: {error.msg}: {place}column {error.colno}, near {near!r}"
        ) from None


def read_json(text: str, expected: Collection[str], name: str | None, by_line: bool) -> Table:
    """Return the rows of a JSON or JSON Lines file.

    :param by_line: Whether the file's suffix says that each line is a row
    """
    start = text.lstrip()
    if start.startswith("{") and (by_line or re.match(r"[^\n]*\}\s*\n\s*\{", start)):
        table = _read_lines(text)
    elif isinstance(data := parse_json(text), dict):
        table = _read_object(data, expected, name)
    elif isinstance(data, list):
        table = Table(data)
    else:
        raise ValueError("a JSON table is a list of objects, one for each row")
    check_limit(len(table.rows), MAX_ROWS, "rows")
    for index, row in enumerate(table.rows):
        if not isinstance(row, dict):
            raise ValueError(f"{table.place(index)} must be an object of columns, not {row!r:.40}")
    return table


def _read_lines(text: str) -> Table:
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    check_limit(len(lines), MAX_ROWS, "rows")
    rows: list[Any] = []
    try:
        rows.extend(map(parse_json, lines.values()))
    except ValueError:
        with blame(f"line {list(lines)[len(rows)]}"):
            raise
    return Table(rows, list(lines), "line")


def _read_object(data: dict[str, Any], expected: Collection[str], name: str | None) -> Table:
    if all(isinstance(value, dict) for value in data.values()):
        return _read_nested(data, expected)
    rows = data.get("data")
    has_lists = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    if has_lists and _is_flat_list(data.get("columns")):
        return _from_lists(data["columns"], data["data"])
    if name is None and all(map(_is_flat_list, data.values())):
        if len(set(map(len, data.values()))) > 1:
            raise ValueError("its columns differ in length")
        return _from_lists(list(data), [list(cells) for cells in zip(*data.values(), strict=True)])
    return Table(data[choose_table([key for key in data if isinstance(data[key], list)], name)])


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _from_lists(columns: list[Any], rows: list[Any]) -> Table:
    names = list(map(as_text, columns))
    if again := repeated(names):
        raise ValueError(f"the column {again!r} is repeated")
    for number, cells in enumerate(rows, 1):
        if len(cells) != len(names):
            raise ValueError(f"row {number} must be a list of {len(names)} values")
    return Table([dict(zip(names, cells, strict=True)) for cells in rows])


def _read_nested(data: dict[str, dict[str, Any]], expected: Collection[str]) -> Table:
    """Read an object of objects, which holds either rows by id or columns by name."""
    inner_keys = dict.fromkeys(key for inner in data.values() for key in inner)
    # pandas writes every cell, so objects with different keys are rows.
    if any(len(inner) != len(inner_keys) for inner in data.values()) or not inner_keys:
        return Table(list(data.values()))
    evidence = _evidence_of_columns(data, list(inner_keys), expected)
    if evidence <= 0:
        doubt = [f"read each of its objects as a row, such as {next(iter(data))!r}"]
        return Table(list(data.values()), notes=[] if evidence else doubt)
    check_table_size(len(inner_keys), len(data))
    has_labels = "index" not in data and not all(map(str.isdecimal, inner_keys))
    return Table(
        [
            ({"index": key} if has_labels else {}) | {name: data[name][key] for name in data}
            for key in inner_keys
        ]
    )


def _evidence_of_columns(
    data: dict[str, dict[str, Any]], inner_keys: list[str], expected: Collection[str]
) -> float:
    """Return a number above 0 if the outer keys name columns, and below 0 if they name rows."""
    slots = set(map(fold_name, expected))
    outer, inner = list(islice(data, SAMPLE_SIZE)), inner_keys[:SAMPLE_SIZE]
    named = [len(slots.intersection(map(fold_name, keys))) for keys in (data, inner_keys)]
    # Rows have numbered keys, and columns have names. Years may head columns, though.
    numbered = [
        all(re.search(r"\d", key) and not re.fullmatch(r"(19|20)\d\d", key) for key in keys)
        for keys in (outer, inner)
    ]
    # The cells of one column are alike, and those of one row are not.
    cells = [[data[name][key] for key in inner] for name in outer]
    alike = [_share_alike(cells), _share_alike(zip(*cells, strict=True))]
    return named[0] - named[1] or numbered[1] - numbered[0] or alike[0] - alike[1]


def _share_alike(groups: Iterable[Iterable[Any]]) -> float:
    """Return the share of the groups in which either every cell has a digit or none has."""
    kinds = [
        {bool(re.search(r"\d", as_text(cell))) for cell in group if cell is not None}
        for group in groups
    ]
    return sum(len(kind) <= 1 for kind in kinds) / len(kinds)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        again = repeated(key for key, _ in pairs)
        raise ValueError(f"the column {again!r} is repeated in the object {row!r:.80}")
    return row


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
