"""Refusing a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def unknown_name(what: str, name: str, known: Iterable[str]) -> ValueError:
    """The error to raise: it offers the nearest names, or else lists them all."""
    by_lower = {option.lower(): option for option in known}
    near = [repr(by_lower[match]) for match in get_close_matches(name.lower(), by_lower, n=2)]
    hint = f"Did you mean {' or '.join(near)}?" if near else f"Use {', '.join(by_lower.values())}."
    return ValueError(f"Unknown {what} {name!r}. {hint}")
