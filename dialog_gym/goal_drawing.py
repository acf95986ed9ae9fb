"""Goals that can be met, drawn from a table."""

from collections.abc import Collection

from dialog_gym.database import Database, RowSet


def is_safe(database: Database, rows: RowSet, requests: Collection[str]) -> bool:
    """Whether every request gets a value, in any order of asking and whichever value is offered.

    Each answer narrows the rows, and may leave only rows that lack the next request.
    """
    for slot in requests:
        options = database.commonest(slot, rows)
        rest = [other for other in requests if other != slot]
        narrowed = (rows & database.rows_with(slot, value) for value in options)
        if not options or (rest and not all(is_safe(database, some, rest) for some in narrowed)):
            return False
    return bool(rows)
