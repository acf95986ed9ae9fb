"""Restating a corpus's dialog in the slots and values of a domain's table."""

from collections.abc import Mapping, Sequence
from functools import cache

from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, TICKET
from dialog_gym.corpus.turns import CorpusTurn
from dialog_gym.domains.domain import Domain


class Grounder:
    """Makes each dialog speak of one row of the table.

    With the corpus's own values, which few rows have, the tracker would find no match in dialogs
    that ended well, and a learner would conclude that matches don't matter.
    """

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._slots = {*domain.ask, *domain.answer}
        self._rows_having = cache(domain.database.rows_having)

    def ground(self, turns: Sequence[CorpusTurn], number: int) -> list[CorpusTurn]:
        """Return the turns with the values of a row, and without the slots that it lacks.

        :param number: The dialog's place in its corpus, which chooses among equally good rows
        """
        # What the user wanted is what they had last said when the booking was made.
        booked_at = max((i for i, turn in enumerate(turns) if turn.books), default=len(turns))
        wanted = {
            slot: value
            for turn in (*turns[booked_at:], *turns[:booked_at])
            if turn.speaker == "user"
            for slot, value in turn.informs.items()
        }
        named = [slot for turn in turns for slot in (*turn.informs, *turn.requests, *turn.offers)]
        row = self._closest_row([*wanted, *named], wanted, number)

        def informs_of(turn: CorpusTurn) -> dict[str, str]:
            if turn.speaker == "agent":
                told = {slot: row[slot] for slot in (*turn.informs, *turn.offers) if slot in row}
                return told | {BOOKING: AVAILABLE} if turn.books else told
            return {
                slot: self._restated(slot, value, wanted[slot], row[slot])
                for slot, value in turn.informs.items()
                if slot in row
            }

        return [
            turn._replace(
                informs=informs_of(turn),
                requests=tuple(slot for slot in turn.requests if slot in row or slot == TICKET),
                offers=tuple(slot for slot in turn.offers if slot in row),
            )
            for turn in turns
        ]

    def _closest_row(
        self, named: Sequence[str], wanted: Mapping[str, str], number: int
    ) -> dict[str, str]:
        """Return a row, with details, that has most of these slots, and then of these values."""
        database, details = self.domain.database, self.domain.details
        rows = database.all_rows
        for slot in named:
            if slot in self._slots:
                rows = rows & self._rows_having(slot) or rows
        for slot, value in wanted.items():
            if slot in self._slots:
                rows = rows & database.rows_with(slot, value) or rows
        positions = database.numbers(rows)
        row = dict(database.rows[positions[number % len(positions)]])
        for slot, values in details.items():
            row[slot] = wanted[slot] if wanted.get(slot) in values else values[number % len(values)]
        return {slot: value for slot, value in row.items() if slot in self._slots}

    def _restated(self, slot: str, said: str, wanted: str, in_row: str) -> str:
        """Return the row's value for what the user wanted in the end, and another for the rest."""
        if said == DONTCARE:
            return said
        if said.lower() == wanted.lower():
            return in_row
        known = [said] if self.domain.database.has(slot, said) else []
        options = (*known, *self.domain.values[slot][:2])
        return next((value for value in options if value.lower() != in_row.lower()), in_row)
