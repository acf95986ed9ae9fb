"""How far a dialog has got with its goal, judged from the tracker."""

from typing import NamedTuple

from dialog_gym.acts import DONTCARE, NOMATCH
from dialog_gym.dialogs.tracker import Tracker, matching_rows
from dialog_gym.domains.database import RowSet
from dialog_gym.goals import Goal

# A part of a goal, by slots: constraints as "city", requests as "city?".
Subgoal = tuple[str, ...]


class Shortfalls(NamedTuple):
    """The ways in which a dialog, as it stands, falls short of its goal."""

    not_booked: bool
    constraint_missed: bool
    no_match: bool
    request_unanswered: bool


def unanswered(goal: Goal, tracker: Tracker) -> list[str]:
    """The goal's requests that the agent has not given a value for."""
    return [
        slot
        for slot in goal.requests
        if slot not in tracker.answered or tracker.filled.get(slot) in (None, DONTCARE, NOMATCH)
    ]


def shortfalls(goal: Goal, tracker: Tracker) -> Shortfalls:
    return Shortfalls(
        not tracker.booking,
        bool(goal.missed_by(tracker.booking)),
        tracker.promised_nothing or NOMATCH in tracker.filled.values(),
        bool(unanswered(goal, tracker)),
    )


def achieved(goal: Goal, tracker: Tracker) -> Subgoal:
    """The goal's constraints that are rightly filled, and its requests that are answered."""
    missed, waiting = goal.missed_by(tracker.filled), unanswered(goal, tracker)
    parts = [slot for slot in goal.constraints if slot not in missed]
    parts += [f"{slot}?" for slot in goal.requests if slot not in waiting]
    return tuple(sorted(parts))


def is_blocked(goal_rows: RowSet, goal: Goal, tracker: Tracker) -> bool:
    """Whether the values filled in beyond the goal's constraints rule out every row that meets it.

    :param goal_rows: ``Domain.rows_meeting(goal)``
    """
    beyond = {slot: value for slot, value in tracker.filled.items() if slot not in goal.constraints}
    return not (goal_rows & matching_rows(tracker.domain, beyond)) or tracker.promised_nothing
