"""Checking the roles that a domain gives its slots. Each message begins with the key at fault."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dialog_gym.acts import BOOKING, TICKET
from dialog_gym.common.spelling import as_text, by_name, fold_name, hint, repeated, respell, tidy
from dialog_gym.domains.limits import MAX_SLOTS, check_limit

RESERVED = (BOOKING, TICKET)


class Roles(NamedTuple):
    """The arguments of ``Domain`` that name slots. ``None`` asks for the default."""

    ask: Sequence[str]
    answer: Sequence[str] | None
    basic: Sequence[str] | None
    lead: str | None
    details: Mapping[str, Sequence[Any]]
    slots: Sequence[str] | None

    def column_slots(self) -> list[str]:
        """Return the slots that are named and should each have a column."""
        named = [*_names("ask", self.ask), *_names("answer", self.answer or ())]
        details = by_name(_names("details", self.details))
        return [slot for slot in named if fold_name(slot) not in details]


def check_roles(roles: Roles, columns: Mapping[str, Sequence[str]]) -> Roles:
    """Return the roles with each slot spelt one way, and refuse any that don't fit the table."""
    ask = _names("ask", roles.ask)
    if not ask:
        raise ValueError("ask: name at least one slot that the agent can ask for")
    filled = [name for name, cells in columns.items() if name and any(cells)]
    answer = _names("answer", filled if roles.answer is None else roles.answer)
    details = _names("details", roles.details)
    slots = _names("slots", roles.slots or ())
    # However the table heads a column, its slot keeps the spelling that the domain gives it.
    spelling = by_name([*RESERVED, *slots, *ask, *answer])
    check_limit(len(spelling) - len(RESERVED), MAX_SLOTS, "slots")

    def within(key: str, names: Iterable[str], allowed: Collection[str], what: str) -> list[str]:
        keys = by_name(allowed)
        for name in names:
            if fold_name(name) not in keys:
                raise ValueError(f"{key}: {name!r} is not {what}{hint(name, allowed)}")
        return [spelling[fold_name(name)] for name in names]

    for key, names in (("ask", ask), ("answer", answer)):
        _refuse(key, names, RESERVED, "is reserved for the booking: rename it or leave it out")
        _refuse(key, names, columns.keys() - filled, "has no values in the table")
    _refuse("details", details, filled, "is a column of the table, so it can't be a detail too")
    a_column = f"a column of the table, which has {', '.join(filled)}"
    if slots:
        within("slots", [*ask, *answer], slots, "listed, though it has a role")
    return Roles(
        ask=within("ask", ask, [*filled, *details], a_column),
        answer=within("answer", answer, filled, a_column),
        basic=roles.basic and within("basic", _names("basic", roles.basic), ask, "in ask"),
        lead=roles.lead and within("lead", _names("lead", [roles.lead]), ask, "in ask")[0],
        details={
            slot: _detail_values(slot, values)
            for slot, values in zip(
                within("details", details, ask, "in ask"), roles.details.values(), strict=True
            )
        },
        slots=[spelling[fold_name(slot)] for slot in slots],
    )


def _names(key: str, names: Iterable[str]) -> list[str]:
    if isinstance(names, str):
        raise ValueError(f"{key}: this is a list of slots, so write [{names!r}]")
    listed = list(names)
    for name in listed:
        if not isinstance(name, str) or not fold_name(name):
            raise ValueError(f"{key}: {name!r} is not the name of a slot")
    if again := repeated(listed):
        raise ValueError(f"{key}: {again!r} is listed twice")
    return [tidy(name) for name in listed]


def _refuse(key: str, names: Iterable[str], barred: Iterable[str], why: str) -> None:
    keys = by_name(barred)
    for name in names:
        if fold_name(name) in keys:
            raise ValueError(f"{key}: {name!r} {why}")


def _detail_values(slot: str, values: Sequence[Any]) -> list[str]:
    listed = isinstance(values, Iterable) and not isinstance(values, str)
    cells = respell([as_text(value) for value in values] if listed else [], missing=[""])
    if not any(cells):
        raise ValueError(f"details: {slot!r} needs a list of the values that users may want")
    return list(dict.fromkeys(filter(None, cells)))
