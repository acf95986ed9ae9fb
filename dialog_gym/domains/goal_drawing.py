"""Goals that can be met, drawn from a table."""

from collections.abc import Collection, Mapping, Sequence
from random import Random

from dialog_gym.domains.database import Database, RowSet
from dialog_gym.goals import Goal

GOAL_COUNT = 200
MAX_CONSTRAINTS = 5
MAX_REQUESTS = 3


def is_safe(database: Database, rows: RowSet, requests: Collection[str]) -> bool:
    """Return whether every request gets a value, in any order and whichever value is offered.

    Each answer narrows the rows, and may leave only rows that lack the next request.
    """
    for slot in requests:
        options = database.commonest(slot, rows)
        rest = [other for other in requests if other != slot]
        narrowed = (rows & database.rows_with(slot, value) for value in options)
        if not options or (rest and not all(is_safe(database, some, rest) for some in narrowed)):
            return False
    return bool(rows)


def draw_goals(
    database: Database,
    ask: Sequence[str],
    answer: Sequence[str],
    details: Mapping[str, Sequence[str]],
    lead: str | None,
) -> tuple[Goal, ...]:
    """Draw distinct goals, each from one row. The same table and roles give the same goals."""
    rng = Random(0)
    askable = [slot for slot in ask if slot not in details]
    rows = [row for row in database.rows if details or not row.keys().isdisjoint(askable)]
    if not rows:
        raise ValueError("no row that is kept has a value for any slot in ask")
    goals: dict[Goal, None] = {}
    # A small table has fewer goals to give.
    for _ in range(5 * GOAL_COUNT):
        row = rows[int(rng.random() * len(rows))]
        chosen = _some(rng, [slot for slot in askable if slot in row], 1, MAX_CONSTRAINTS)
        wanted = {slot: row[slot] for slot in askable if slot in row and slot in (lead, *chosen)}
        unknown = [slot for slot in answer if slot in row and slot not in wanted]
        requests = _some(rng, unknown, 0, MAX_REQUESTS)
        matching = database.matching(wanted)
        while not is_safe(database, matching, requests):
            requests.pop()
        for slot, values in details.items():
            wanted[slot] = values[int(rng.random() * len(values))]
        goals[Goal(wanted, sorted(requests, key=answer.index))] = None
        if len(goals) == GOAL_COUNT:
            break
    return tuple(goals)


def _some(rng: Random, slots: list[str], fewest: int, most: int) -> list[str]:
    # Only random() is promised to give the same numbers in every version of Python.
    count = fewest + int(rng.random() * (min(most, len(slots)) - fewest + 1))
    return sorted(slots, key=lambda _: rng.random())[:count]
