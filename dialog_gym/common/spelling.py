"""When two things that people typed are the same, and how to show them."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rapidfuzz import fuzz, process

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u00ad\u200b\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
_WORD_BREAKS = str.maketrans("", "", " _-")


def as_text(cell: Any) -> str:
    """Return a cell of any type as text, which is empty for ``None``, NaN and binary data."""
    if isinstance(cell, str):
        return cell
    if cell is None or isinstance(cell, bytes):
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, list | tuple):
        return ", ".join(map(as_text, cell))
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False, sort_keys=True, default=str)
    return str(cell)


def as_texts(cells: Any) -> list[str]:
    """Return one cell, or a list of them, as a list of texts."""
    return list(map(as_text, cells if isinstance(cells, list | tuple | set) else [cells]))


def tidy(text: str) -> str:
    """Return text as shown, with composed accents, single spaces and no control characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _CONTROL.sub(" ", _INVISIBLE.sub("", text)))
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return what all the spellings of one value share."""
    text = tidy(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    whole, _, fraction = text.partition(".")
    if fraction == "0" and whole.isdigit():
        return whole
    return text.casefold().removesuffix(".")


def fold_name(name: str) -> str:
    """Return what a slot's spellings share, so that ``Price Range`` equals ``price_range``."""
    return fold(name).translate(_WORD_BREAKS)


def respell(cells: list[str], missing: Collection[str]) -> list[str]:
    """Return each cell in its value's commonest spelling, or as ``""`` if it is ``missing``."""
    # Equal cells share one string. The tables below stay small, since most cells are right.
    distinct: dict[str, str] = {}
    cells = list(map(distinct.setdefault, cells, cells))
    firsts: dict[str, str] = {}
    rivals: dict[str, list[str]] = {}
    changes = {}
    for cell in distinct:
        if (key := fold(cell)) in missing:
            changes[cell] = ""
        elif (first := firsts.setdefault(key, cell)) is not cell:
            rivals.setdefault(key, [first]).append(cell)
        elif (shown := tidy(cell)) != cell:
            changes[cell] = shown
    counts = Counter(cells if rivals else ())
    for spellings in rivals.values():
        changes |= dict.fromkeys(spellings, tidy(max(spellings, key=counts.__getitem__)))
    return list(map(changes.get, cells, cells)) if changes else cells


def repeated(names: Iterable[str]) -> str | None:
    """Return the first name that spells an earlier one again."""
    seen = set()
    for name in names:
        if (key := fold_name(name)) in seen:
            return name
        seen.add(key)
    return None


def by_name(names: Iterable[str]) -> Mapping[str, str]:
    """Return names by their ``fold_name``. The first spelling of each is kept."""
    return {fold_name(name): name for name in reversed(list(names))}


def hint(wrong: str, options: Iterable[str], most: int = 1) -> str:
    """Return the end of a message about a wrong name, which offers the likeliest right ones."""
    near = process.extract(
        wrong, list(options), scorer=fuzz.ratio, processor=str.lower, score_cutoff=70, limit=most
    )
    return f" (did you mean {' or '.join(repr(match[0]) for match in near)}?)" if near else ""


def unknown_name(what: str, name: str, known: Iterable[str]) -> ValueError:
    """Return the error for an unknown name. It offers the nearest known ones, or them all."""
    options = list(known)
    advice = hint(name, options, most=2) or f"; use {', '.join(options)}"
    return ValueError(f"Unknown {what} {name!r}{advice}")
