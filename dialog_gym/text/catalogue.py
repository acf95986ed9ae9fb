"""What can be booked, in a few lines for a person to read."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process, utils

from dialog_gym.acts import TICKET, Act
from dialog_gym.dialogs.tracker import Tracker, matching_rows
from dialog_gym.domains.database import RowSet
from dialog_gym.domains.domain import Domain
from dialog_gym.text.speaker import speaker_of

FEW, MANY = 6, 200
SIMILAR = 75


def overview(domain: Domain, filled: Mapping[str, str]) -> list[str]:
    """A few values of each basic slot that go with what is filled."""
    return [offer(domain, slot, filled) for slot in domain.basic]


def offer(domain: Domain, slot: str, filled: Mapping[str, str], limit: int = FEW) -> str:
    """The values of a slot that go with the other filled slots, commonest first."""
    name, values = speaker_of(domain).name(slot), _values(domain, slot, filled)
    more = f", and {len(values) - limit} more" if len(values) > limit else ""
    shown = ", ".join(values[:limit]) or f'nothing listed, so say "any {name}"'
    return f"{name}: {shown}{more}"


def obstacles(act: Act, tracker: Tracker) -> list[str]:
    """Why the table can't serve a user's act, with ways round it. Nothing if it can."""
    domain, name = tracker.domain, speaker_of(tracker.domain).name
    filled = {**tracker.filled, **act.informs}
    if act.informs and not _rows(domain, filled):
        ways = [f"  {offer(domain, s, filled)}" for s in filled if _rows(domain, filled, s)]
        if not ways:
            return ['(Nothing matches all of that. Change a few things, or say "any" of them.)']
        return ["(Nothing matches all of that. Change one of these:)", *ways]
    return [
        f"(No {name(slot)} is listed for that.)"
        for slot in act.requests
        if slot != TICKET and not act.informs and not _values(domain, slot, filled)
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


def _rows(domain: Domain, filled: Mapping[str, str], but: str = "") -> RowSet:
    return matching_rows(domain, {slot: value for slot, value in filled.items() if slot != but})


def _values(domain: Domain, slot: str, filled: Mapping[str, str]) -> Sequence[str]:
    if slot in domain.details:
        return domain.details[slot]
    database = domain.database
    rows = (database.rows[number] for number in database.numbers(_rows(domain, filled, slot)))
    return [value for value, _ in Counter(row[slot] for row in rows if slot in row).most_common()]
