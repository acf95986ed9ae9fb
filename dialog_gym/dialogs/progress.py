"""How far a dialog has got with its goal, judged from the tracker."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialog_gym.acts import DONTCARE, NOMATCH
from dialog_gym.dialogs.tracker import Tracker, matching_rows
from dialog_gym.goals import Goal

# A part of a goal, by slots: constraints as "city", requests as "city?".
Subgoal = tuple[str, ...]
# What follows a slot's name there: for a constraint, and for a request.
MARKS = ("", "?")

# What each slot is to the goal, as yes or no. A constraint is "missed" until it is rightly filled.
GOAL_FLAGS = ("constraint", "request", "missed", "unanswered")


class Shortfalls(NamedTuple):
    """The ways in which a dialog, as it stands, falls short of its goal."""

    not_booked: bool
    constraint_missed: bool
    no_match: bool
    request_unanswered: bool


def unanswered(goal: Goal, tracker: Tracker) -> list[str]:
    """Return the goal's requests that the agent has not given a value for."""
    return [
        slot
        for slot in goal.requests
        if slot not in tracker.answered or tracker.filled.get(slot) in (None, DONTCARE, NOMATCH)
    ]


def whole_subgoal(goal: Goal) -> Subgoal:
    """Return the subgoal of a dialog that has achieved all of a goal."""
    return tuple(sorted(slot + mark for slots, mark in _marked(goal) for slot in slots))


def _marked(goal: Goal) -> Iterator[tuple[Iterable[str], str]]:
    return zip((goal.constraints, goal.requests), MARKS, strict=True)


def shortfalls(goal: Goal, tracker: Tracker) -> Shortfalls:
    """Return the ways in which a dialog falls short of a goal."""
    return Shortfalls(
        not tracker.booking,
        not tracker.booking or bool(goal.missed_by(tracker.booking)),
        tracker.promised_nothing or NOMATCH in tracker.filled.values(),
        bool(goal.requests and unanswered(goal, tracker)),
    )


class Progress:
    """A dialog held against a goal. It is worked out again only when a value has changed.

    :ivar flags: A table of 0 and 1, with a row for each of ``GOAL_FLAGS`` and a column a slot
    :ivar subgoal: The constraints that are rightly filled, and the requests that are answered
    :ivar is_blocked: Whether the values filled in beyond the goal's constraints rule out every
        row that meets the goal
    :ivar shortfalls: The dialog's ``Shortfalls``
    """

    def __init__(self, goal: Goal, tracker: Tracker) -> None:
        self.goal, self.tracker = goal, tracker
        self._goal_rows = tracker.domain.rows_meeting(goal)
        slots = tracker.domain.slots
        self._goal_flags = bytearray(len(GOAL_FLAGS) * len(slots))
        # Each part of the goal, as its name in a subgoal, its slot and the place of its flag.
        self._parts = []
        for row, (wanted, mark) in enumerate(_marked(goal)):
            for slot in wanted:
                self._goal_flags[place := row * len(slots) + slots.index(slot)] = 1
                self._parts.append((slot + mark, slot, place + 2 * len(slots)))
        self._parts.sort()
        self._revision = -1

    def update(self) -> None:
        """Catch up with the tracker."""
        goal, tracker = self.goal, self.tracker
        if self._revision == tracker.revision:
            return
        self._revision = tracker.revision
        lacking = goal.missed_by(tracker.filled) + unanswered(goal, tracker)
        self.flags, achieved = self._goal_flags.copy(), []
        for name, slot, place in self._parts:
            if slot in lacking:
                self.flags[place] = 1
            else:
                achieved.append(name)
        self.subgoal: Subgoal = tuple(achieved)
        self.shortfalls = shortfalls(goal, tracker)
        beyond = {s: value for s, value in tracker.filled.items() if s not in goal.constraints}
        rows_left = self._goal_rows & matching_rows(tracker.domain, beyond)
        self.is_blocked = tracker.promised_nothing or not rows_left
