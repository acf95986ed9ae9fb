"""What can be booked, in a few lines for a person to read."""

from collections.abc import Mapping

from dialog_gym.acts import DONTCARE
from dialog_gym.domains.domain import Domain
from dialog_gym.text.speaker import speaker_of
from dialog_gym.text.table_index import index_of

FEW, MANY = 6, 200


def overview(domain: Domain, filled: Mapping[str, str]) -> list[str]:
    """Return a line for each basic slot, with a few values that go with the filled slots."""
    return [offer(domain, slot, filled) for slot in domain.basic]


def offer(domain: Domain, slot: str, filled: Mapping[str, str], limit: int = FEW) -> str:
    """Return a line with the values of a slot that go with the others, commonest first."""
    table, name = index_of(domain), speaker_of(domain).name(slot)
    others = {
        other: table.slots[other].mask([value])
        for other, value in filled.items()
        if other != slot and other in table.slots and value != DONTCARE
    }
    values = table.slots[slot].commonest(table.rows_with(others))
    more = f", and {len(values) - limit} more" if len(values) > limit else ""
    shown = ", ".join(values[:limit]) or f'nothing listed, so say "any {name}"'
    return f"{name}: {shown}{more}"
