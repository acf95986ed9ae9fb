"""What can be booked, in a few lines for a person to read."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process, utils

from dialog_gym.acts import DONTCARE
from dialog_gym.database import RowSet
from dialog_gym.domain import Domain
from dialog_gym.text.speaker import speaker_of

FEW, MANY = 6, 60
SIMILAR = 75


def overview(domain: Domain, filled: Mapping[str, str]) -> list[str]:
    """A few values of each basic slot that go with what is filled."""
    return [offer(domain, slot, filled) for slot in domain.basic]


def offer(domain: Domain, slot: str, filled: Mapping[str, str], limit: int = FEW) -> str:
    """The values of a slot that go with the other filled slots, commonest first."""
    values = _values(domain, slot, filled)
    more = f", and {len(values) - limit} more" if len(values) > limit else ""
    shown = ", ".join(values[:limit]) or "nothing listed"
    return f"{speaker_of(domain).name(slot)}: {shown}{more}"


def ways_out(domain: Domain, filled: Mapping[str, str]) -> list[str]:
    """When no row matches: each slot whose change alone would find one, with its values."""
    slots = [
        slot for slot in filled if slot not in domain.unmatched and _rows(domain, filled, slot)
    ]
    return [
        offer(domain, slot, filled)
        if _values(domain, slot, filled)
        else f'say "any {speaker_of(domain).name(slot)}"'
        for slot in slots
    ]


def similar(domain: Domain, slots: Sequence[str], text: str) -> list[str]:
    """Up to ``FEW`` values of these slots that resemble a text."""
    values = [value for slot in slots for value in domain.values[slot] if len(value) > 3]
    found = process.extract(
        text,
        values,
        scorer=fuzz.token_set_ratio,
        processor=utils.default_process,
        limit=FEW,
        score_cutoff=SIMILAR,
    )
    return [value for value, _, _ in found]


def _rows(domain: Domain, filled: Mapping[str, str], but: str) -> RowSet:
    return domain.database.matching(
        {
            slot: value
            for slot, value in filled.items()
            if slot != but and slot not in domain.unmatched and value != DONTCARE
        }
    )


def _values(domain: Domain, slot: str, filled: Mapping[str, str]) -> Sequence[str]:
    if slot in domain.details:
        return domain.details[slot]
    database = domain.database
    rows = (database.rows[number] for number in database.numbers(_rows(domain, filled, slot)))
    return [value for value, _ in Counter(row[slot] for row in rows if slot in row).most_common()]
