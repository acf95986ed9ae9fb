"""The rule-based users of DDQ and TC-Bot."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, NOMATCH, TICKET, Act, Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.tracker import matching_rows
from dialog_gym.goals import Goal


class AgendaUser:
    """A rule-based user who works through an agenda of the goal's slots.

    ``open`` creates the attributes below afresh for each dialog. ``agenda`` and
    ``open_requests`` are dicts used as ordered sets, so that a seed gives the same dialog in
    every process.

    :param multi_act: ``True`` gives TC-Bot's user, who keeps repeating its requests and may say
        several things at once. ``False`` gives DDQ's user, who says one thing a turn.
    :ivar dialog: The dialog in progress
    :ivar rng: The generator from which every random choice is drawn
    :ivar agenda: The slots that are not yet dealt with: constraints that the user has not stated,
        and requests that the agent has not answered. ``ticket`` counts as a request.
    :ivar open_requests: The requests that the user has voiced and repeats in each act
    :ivar intent: The intent of the user's latest act
    :ivar informs: The values in the user's latest act
    :ivar heard: The last value that either side gave for each slot before that act
    :ivar accepted: Whether the latest booking held every constraint
    """

    # Python reads attributes that are first set outside __init__ faster if they are listed here.
    __slots__ = (
        *("dialog", "domain", "rng", "goal", "requests", "agenda", "open_requests"),
        *("intent", "informs", "heard", "accepted", "__dict__", "__weakref__"),
    )

    def __init__(self, multi_act: bool = False) -> None:
        self.multi_act = multi_act

    def pick(self, options: Sequence[str]) -> str:
        """Choose one of the slots or values, uniformly. A subclass may steer the choice."""
        return options[int(self.rng.random() * len(options))]

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        """Begin with one constraint, the domain's lead slot if the goal has it, and a request."""
        self.dialog, self.domain, self.rng = dialog, dialog.task.domain, rng
        self.goal = goal = dialog.goal
        self.requests = (*goal.requests, TICKET)
        self.agenda = dict.fromkeys((*goal.constraints, *self.requests))
        self.open_requests: dict[str, None] = {}
        self.informs: dict[str, str] = {}
        self.heard: dict[str, str] = {}
        self.accepted = False
        self._tell_opening_values()
        self._ask(self.pick(goal.requests) if goal.requests else TICKET)
        return Act(self.intent, self.informs, tuple(self.open_requests))

    def reply(self, act: Act) -> Reply:
        """Answer the agent's act. ``thanks`` and ``closing`` get a verdict instead."""
        self.heard |= self.informs
        self.informs = {}
        if act.intent == "thanks":
            return Verdict.SUCCESS if self.is_satisfied() else Verdict.FAILURE
        if act.intent == "closing":
            return Verdict.FAILURE
        self._react(act)
        if self.intent == "thanks" and not self.multi_act:
            self.open_requests.clear()
            self.informs = {}
        return Act(self.intent, self.informs, tuple(self.open_requests))

    def change_goal(self, goal: Goal) -> None:
        """Want something else from now on, and be judged by that.

        New and changed constraints go on the agenda. So do the requests, because their answers
        may no longer hold. The agent learns of the change only when the user brings them up.
        """
        self.dialog.change_goal(goal)
        old, self.goal = self.goal, goal
        self.requests = (*goal.requests, TICKET)
        unsaid = [
            slot
            for slot, value in goal.constraints.items()
            if slot in self.agenda or old.constraints.get(slot) != value
        ]
        self.agenda = dict.fromkeys((*unsaid, *self.requests))
        self.open_requests = {slot: None for slot in self.open_requests if slot in self.requests}
        self.accepted = False

    def is_satisfied(self) -> bool:
        """Return whether the dialog would be a success if it ended now."""
        return (
            self.accepted
            and all(slot == TICKET for slot in (*self.open_requests, *self.agenda))
            and NOMATCH not in self.heard.values()
            and all(self.heard.get(slot, v) == v for slot, v in self.goal.constraints.items())
            # Without this, a ticket found for a misheard value could pass an impossible goal.
            and bool(matching_rows(self.domain, self.goal.constraints))
        )

    def _tell_opening_values(self) -> None:
        self._tell_constraint(self.pick(list(self.goal.constraints)))
        if self.domain.lead in self.goal.constraints:
            self._tell_constraint(self.domain.lead)

    def _react(self, act: Act) -> None:
        """Set the intent, informs and open requests with which the user answers an act."""
        intent, informs = act.intent, act.informs
        if intent == "inform" and BOOKING in informs:
            self._on_booking(act)
        elif intent == "inform" and informs:
            slot = next(iter(informs))
            self._on_inform(slot, informs[slot])
        elif intent == "request" and act.requests:
            self._on_request(act.requests[0])
        elif intent == "confirm_answer":
            self._on_confirm_answer()
        elif intent == "confirm_question" and informs:
            self._on_read_back(*next(iter(informs.items())))
        elif intent == "multiple_choice" and act.options:
            self._on_choice(act.requests[0], act.options)

    def _on_request(self, slot: str) -> None:
        if slot in self.goal.constraints:
            self._tell_constraint(slot)
            self.open_requests.clear()
        elif slot in self.requests and slot not in self.agenda and slot in self.heard:
            self._tell(slot, self.heard[slot])
            self.open_requests.clear()
        elif slot in self.requests and slot in self.agenda:
            self._forget()
            if self.multi_act:
                for constraint in self.goal.constraints:
                    if constraint in self.agenda:
                        self._tell_constraint(constraint)
            self._ask(slot)
        else:
            self.informs[slot] = DONTCARE
            self.intent = "inform" if self.open_requests or self.agenda else "thanks"
            self._forget()

    def _on_confirm_answer(self) -> None:
        if self.agenda:
            slot = self.pick(list(self.agenda))
            self._forget()
            self._bring_up(slot)
        else:
            self.intent = "thanks"

    def _on_booking(self, act: Act) -> None:
        if act.informs[BOOKING] == NOMATCH:
            self.heard[TICKET] = NOMATCH
            self.agenda.pop(TICKET, None)
            self.open_requests.pop(TICKET, None)
        self.accepted = not self.goal.missed_by(act.informs)
        if self.accepted:
            self.intent = "thanks"
        else:
            self.intent = "deny"
            self.open_requests.clear()

    def _on_inform(self, slot: str, value: str) -> None:
        self.heard[slot] = value
        is_constraint = slot in self.goal.constraints
        if is_constraint and value != self.goal.constraints[slot]:
            self._tell_constraint(slot)
            self._forget()
            return
        self.agenda.pop(slot, None)
        if not is_constraint:
            self.open_requests.pop(slot, None)
        self._move_on(may_ask_ticket=self.multi_act and not is_constraint)

    def _on_read_back(self, slot: str, value: str) -> None:
        meant = self.goal.constraints.get(slot) or self.heard.get(slot, DONTCARE)
        if value.lower() == meant.lower():
            self.intent = "confirm_answer"
            self._forget()
        else:
            self._on_request(slot)

    def _on_choice(self, slot: str, options: Sequence[str]) -> None:
        self._tell(slot, self.goal.constraints.get(slot) or self.pick(options))
        self.open_requests.pop(slot, None)
        self._forget()

    def _move_on(self, may_ask_ticket: bool) -> None:
        if self.open_requests:
            self.intent = "request"
        elif others := [slot for slot in self.agenda if slot != TICKET]:
            self._bring_up(self.pick(others))
            if may_ask_ticket and self.informs and TICKET in self.agenda:
                self._ask(TICKET)
        elif self.agenda:
            self._ask(TICKET)
        else:
            self.intent = "thanks"

    def _bring_up(self, slot: str) -> None:
        if slot in self.requests:
            self._ask(slot)
        else:
            self._tell_constraint(slot)

    def _tell_constraint(self, slot: str) -> None:
        self._tell(slot, self.goal.constraints[slot])

    def _tell(self, slot: str, value: str) -> None:
        self.intent = "inform"
        self.informs[slot] = value
        self.agenda.pop(slot, None)

    def _ask(self, slot: str) -> None:
        self.intent = "request"
        self.open_requests[slot] = None

    def _forget(self) -> None:
        if not self.multi_act:
            self.open_requests.clear()
