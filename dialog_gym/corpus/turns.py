"""A corpus's dialog as alternating turns, each of which may hold several acts."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from dialog_gym.acts import BOOKING, INTENTS, Act

#: A dialog as pairs of a speaker, ``"user"`` or ``"agent"``, and an act. A speaker's
#: consecutive acts make one turn. An agent's act that names ``taskcomplete`` is a booking.
CorpusDialog = Sequence[tuple[str, Act]]


class CorpusTurn(NamedTuple):
    """Everything that one speaker did in one turn.

    :param informs: The values that were stated
    :param requests: The slots that were asked for
    :param offers: The slots for which the speaker offered a choice of values
    """

    speaker: str
    intents: tuple[str, ...]
    informs: dict[str, str]
    requests: tuple[str, ...]
    offers: tuple[str, ...]

    @property
    def books(self) -> bool:
        """Whether the agent made a booking in this turn."""
        return self.speaker == "agent" and BOOKING in (*self.informs, *self.requests)


def turns_of(dialog: CorpusDialog) -> list[CorpusTurn]:
    """Return a dialog's turns, with each speaker's consecutive acts merged."""
    for pair in dialog:
        match pair:
            case ("user" | "agent", Act() as act) if act.intent in INTENTS:
                if not all(isinstance(value, str) for value in act.informs.values()):
                    raise ValueError(f"The values of {act} must be text")
            case _:
                raise ValueError(
                    "A dialog is a list of pairs: 'user' or 'agent', and an Act with one of the "
                    f"intents {INTENTS}. This is not such a pair: {pair!r:.200}"
                )
    turns = []
    for speaker, pairs in groupby(dialog, itemgetter(0)):
        acts = [act for _, act in pairs]
        named = [(act.intent == "multiple_choice", slot) for act in acts for slot in act.requests]
        turn = CorpusTurn(
            speaker,
            intents=tuple(act.intent for act in acts),
            informs={slot: value for act in acts for slot, value in act.informs.items()},
            requests=tuple(dict.fromkeys(slot for is_offer, slot in named if not is_offer)),
            offers=tuple(dict.fromkeys(slot for is_offer, slot in named if is_offer)),
        )
        turns.append(turn)
    return turns
