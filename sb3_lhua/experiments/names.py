"""Refusing a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def unknown_name(what: str, name: str, known: Iterable[str]) -> ValueError:
    """The error to raise: it offers the nearest name, or else lists them all."""
    by_lower = {option.lower(): option for option in known}
    near = get_close_matches(name.lower(), by_lower, n=1)
    hint = f"Did you mean {by_lower[near[0]]!r}?" if near else ""
    return ValueError(
        f"Unknown {what} {name!r}. {hint or 'There are: ' + ', '.join(by_lower.values())}"
    )
