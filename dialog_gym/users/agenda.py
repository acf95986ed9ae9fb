"""The rule-based users of DDQ and TC-Bot."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, NOMATCH, TICKET, Act, Reply, Verdict
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.tracker import matching_rows


class AgendaUser:
    """A user who works through an agenda of the goal's slots.

    Dicts stand in for sets, so that picks never depend on the hash seed.

    :param multi_act: TC-Bot's user, who keeps repeating requests and may say several things
        at once. Otherwise DDQ's, who says one thing a turn.
    :ivar agenda: The slots not yet dealt with
    :ivar open_requests: The requests that the user keeps voicing
    :ivar heard: The last value that either side gave for each slot
    """

    def __init__(self, multi_act: bool = False) -> None:
        self.multi_act = multi_act

    def pick(self, options: Sequence[str]) -> str:
        """Every random choice goes through here."""
        return pick(options, self.rng)

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        self.domain = dialog.task.domain
        goal, lead = dialog.goal, self.domain.lead
        self.rng = rng
        self.goal = goal
        self.requests = (*goal.requests, TICKET)
        self.agenda = dict.fromkeys((*goal.constraints, *self.requests))
        self.open_requests: dict[str, None] = {}
        self.informs: dict[str, str] = {}
        self.heard: dict[str, str] = {}
        self.accepted = False
        self._tell_constraint(self.pick(list(goal.constraints)))
        if lead in goal.constraints:
            self._tell_constraint(lead)
        self._ask(self.pick(goal.requests) if goal.requests else TICKET)
        return Act(self.intent, self.informs, tuple(self.open_requests))

    def reply(self, act: Act) -> Reply:
        self.heard.update(self.informs)
        self.informs = {}
        intent = act.intent
        if intent == "thanks":
            return Verdict.SUCCESS if self.is_satisfied() else Verdict.FAILURE
        if intent == "closing":
            return Verdict.FAILURE
        if intent == "request" and act.requests:
            self._on_request(act.requests[0])
        elif intent == "inform" and BOOKING in act.informs:
            self._on_booking(act)
        elif intent == "inform" and act.informs:
            self._on_inform(*next(iter(act.informs.items())))
        elif intent == "confirm_answer":
            self._on_confirm_answer()
        elif intent == "confirm_question" and act.informs:
            self._on_read_back(*next(iter(act.informs.items())))
        elif intent == "multiple_choice" and act.options:
            self._on_choice(act.requests[0], act.options)
        if self.intent == "thanks" and not self.multi_act:
            self.open_requests.clear()
            self.informs = {}
        return Act(self.intent, self.informs, tuple(self.open_requests))

    def is_satisfied(self) -> bool:
        """Whether the dialog would be a success if it ended now."""
        return (
            self.accepted
            and all(slot == TICKET for slot in (*self.open_requests, *self.agenda))
            and NOMATCH not in self.heard.values()
            and all(self.heard.get(slot, v) == v for slot, v in self.goal.constraints.items())
            # Implied by the rest, unless a ticket was found for a misheard value.
            and bool(matching_rows(self.domain, self.goal.constraints))
        )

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
