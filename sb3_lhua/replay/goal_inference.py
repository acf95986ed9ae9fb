"""Working out what a user wanted from what was said, since real customers carry no goal card."""

import zlib
from typing import Any

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, NOMATCH
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.tracker import matching_rows
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.roles import RESERVED
from dialog_gym.goals import Goal
from sb3_lhua.state import Stateful

MAX_GOALS = 1000
VARIANTS = 4
EXTRA_CONSTRAINT_CHANCE = 0.4


def infer_goal(domain: Domain, transcript: Transcript) -> Goal:
    """Return a goal that explains a dialog. The same dialog always gives the same goal.

    The constraints are the last values that the user gave, and the requests are the slots that it
    asked about. If these don't explain why the booking was denied, or why the dialog failed,
    a slot that never came up is added as a hidden constraint or a hidden request.
    """
    values: dict[str, str] = {}
    requests: dict[str, None] = {}
    for act in (transcript.opening, *(turn.user for turn in transcript.turns if turn.user)):
        values |= act.informs
        requests |= dict.fromkeys(act.requests)
    requests = {slot: None for slot in requests if slot in domain.answer}
    constraints = {
        slot: value
        for slot, value in values.items()
        if value != DONTCARE and slot not in requests and slot not in RESERVED
    }

    turns = transcript.turns
    told = {slot: value for turn in turns for slot, value in turn.agent.informs.items()}
    bookings = [turn for turn in turns if BOOKING in turn.agent.informs and turn.user]
    is_denied = looks_met = False
    if bookings and constraints:
        _, booking, reply = bookings[-1]
        if transcript.success:
            # The user's last word may have been misheard, but the booking was right.
            constraints = {slot: booking.informs.get(slot, v) for slot, v in constraints.items()}
        is_whole = not Goal(constraints).missed_by(booking.informs)
        is_denied = is_whole and reply is not None and reply.intent == "deny"
        looks_met = is_whole and requests.keys() <= told.keys() and NOMATCH not in told.values()
    failed_at_farewell = transcript.success is False and turns[-1].agent.intent == "thanks"

    rng = np.random.default_rng(zlib.crc32(repr((transcript.opening, turns)).encode()))
    rows = matching_rows(domain, constraints) or domain.database.all_rows
    unmentioned = {
        slot: options[0]
        for slot in domain.ask
        if slot not in values
        and slot not in requests
        and slot not in told
        and (options := domain.details.get(slot) or domain.database.commonest(slot, rows))
    }
    if is_denied or not constraints:
        slot = pick(list(unmentioned) or domain.ask, rng)
        if unmentioned or not constraints:
            constraints[slot] = unmentioned.get(slot) or domain.values[slot][0]
            requests.pop(slot, None)
    elif looks_met and failed_at_farewell and (tellable := unmentioned.keys() & domain.answer):
        requests[pick(sorted(tellable), rng)] = None
    return Goal(constraints, requests)


def variant_of(goal: Goal, domain: Domain, rng: np.random.Generator) -> Goal | None:
    """Return a goal of the same shape about another row, perhaps with one more constraint.

    A few dialogs show only a few goals. Variants keep the policy from learning just those.
    """
    wanted = {*goal.constraints, *goal.requests} - domain.unmatched
    rows = domain.database.all_rows
    for slot in wanted:
        rows &= domain.database.rows_having(slot)
    if not rows:
        return None
    row = domain.database.rows[pick(domain.database.numbers(rows), rng)]
    constraints = {slot: row.get(slot, value) for slot, value in goal.constraints.items()}
    spare = [slot for slot in domain.ask if slot in row and slot not in wanted]
    if spare and rng.random() < EXTRA_CONSTRAINT_CHANCE:
        slot = pick(spare, rng)
        constraints[slot] = row[slot]
    return Goal(constraints, goal.requests)


class InferredGoals(Stateful):
    """The goals of the latest real dialogs, to plan on."""

    def __init__(self) -> None:
        self.goals: list[Goal] = []

    def add(self, goal: Goal, domain: Domain, rng: np.random.Generator) -> None:
        """Keep a goal, and a few variants of it."""
        variants = filter(None, (variant_of(goal, domain, rng) for _ in range(VARIANTS)))
        self.goals = [*self.goals, goal, *variants][-MAX_GOALS:]

    def state_dict(self) -> dict[str, Any]:
        return {"goals": [goal.as_dict() for goal in self.goals]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.goals = [Goal(**goal) for goal in state["goals"]]
