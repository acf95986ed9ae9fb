"""A task to talk about: a table, the roles of its slots, and goals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from dialog_gym.acts import BOOKING, TICKET
from dialog_gym.database import Database
from dialog_gym.goals import Goal


class Domain:
    """Everything that the engine knows about a task. Treat it as read-only.

    :param name: What messages and logs call the domain
    :param rows: The table; a row leaves out the slots that it lacks
    :param ask: The slots that the agent can ask for, in the order of asking
    :param answer: The slots whose values the agent can tell
    :param goals: What users come for
    :param basic: The slots that the rule agent asks for, in order; all of ``ask`` by default
    :param lead: A slot that users always state first, when their goal has it
    :param details: Slots that go into the booking but select no rows, with their values
    :param slots: Every slot, in the order of the observation
    :param phrases: How to word the domain's acts
    """

    def __init__(
        self,
        *,
        name: str = "domain",
        rows: Iterable[Mapping[str, str]],
        ask: Sequence[str],
        answer: Sequence[str],
        goals: Sequence[Goal],
        basic: Sequence[str] | None = None,
        lead: str | None = None,
        details: Mapping[str, Sequence[str]] | None = None,
        slots: Sequence[str] | None = None,
        phrases: Mapping[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.database = Database(rows)
        self.ask = tuple(ask)
        self.answer = tuple(answer)
        self.basic = self.ask if basic is None else tuple(basic)
        self.lead = lead
        self.details = {slot: tuple(values) for slot, values in (details or {}).items()}
        self.slots = tuple(slots or dict.fromkeys([*ask, *answer, BOOKING, TICKET]))
        self.phrases = dict(phrases or {})
        self.unmatched = frozenset([*self.details, TICKET, BOOKING])
        # What a user might say for each slot: noise and the text matcher draw on it.
        self.values = {
            slot: self.details.get(slot) or self.database.values(slot) for slot in self.slots
        }
        self.goals = tuple(goals)
        for goal in self.goals:
            self.check_goal(goal)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def check_goal(self, goal: Goal) -> None:
        """Raise a ``ValueError`` if the goal names a slot that users can't speak of."""
        for slot in (*goal.constraints, *goal.requests):
            if slot not in self.values or slot in (TICKET, BOOKING):
                raise ValueError(f"The goal names {slot!r}, which is no slot of {self.name}")
