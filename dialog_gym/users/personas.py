"""Users with the habits of people, and a crowd of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral

import numpy as np

from dialog_gym.acts import BOOKING, TICKET, Act, Reply, Verdict
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.goal_drawing import is_safe
from dialog_gym.goals import Goal
from dialog_gym.users.agenda import AgendaUser
from dialog_gym.users.base import User, check_chances

# A user who is going to change its mind does so at each turn with this chance.
CHANGE_CHANCE_PER_TURN = 0.25
QUESTIONS = frozenset(["request", "confirm_question", "confirm_answer"])


@dataclass(kw_only=True)
class Persona(AgendaUser):
    """The agenda user with habits, each of which is off by default.

    :param opens_fully: The chance that a user who has nothing to ask opens with its whole goal
    :param volunteers: The chance that the opening or an answer carries one more value than it
        needs to, and then another, and so on. A user with nothing new to add to an answer
        repeats a value.
    :param changes_mind: The chance, for each dialog, that the user changes a value that it has
        stated. Some row meets the new goal, and the dialog is judged by it.
    :param ignores_questions: The chance that the user lets a question or a read-back pass, and
        says only ``greeting`` ("Hello?")
    :param patience: The number of the agent's turns that the user sits through. It hangs up at
        the next one, unless that ends the dialog. ``None`` is endless patience.
    :param irritability: The chance that the user hangs up at a needless or repeated question. It
        forgives the first one.
    :param multi_act: Whether to build on TC-Bot's user instead of DDQ's
    """

    opens_fully: float = 0.0
    volunteers: float = 0.0
    changes_mind: float = 0.0
    ignores_questions: float = 0.0
    patience: int | None = None
    irritability: float = 0.0
    multi_act: bool = False

    def __post_init__(self) -> None:
        check_chances(
            opens_fully=self.opens_fully,
            volunteers=self.volunteers,
            changes_mind=self.changes_mind,
            ignores_questions=self.ignores_questions,
            irritability=self.irritability,
        )
        patience = self.patience
        if patience is not None and (not isinstance(patience, Integral) or patience < 1):
            raise ValueError(f"patience must be None or a whole number from 1, not {patience!r}")

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        """Begin as the agenda user does, perhaps with more values."""
        opening = super().open(dialog, rng)
        self._turns = 0
        self._has_forgiven = False
        self._confirmed: set[tuple[str, str]] = set()
        self._will_change_mind = self._happens(self.changes_mind)
        return opening

    def reply(self, act: Act) -> Reply:
        """Answer as the agenda user does, unless the user hangs up."""
        self._turns += 1
        intent = act.intent
        if self.patience is not None and self._turns > self.patience and intent != "thanks":
            return Verdict.FAILURE
        if self.irritability and intent in QUESTIONS and self._is_needless(act):
            if self._has_forgiven and self.rng.random() < self.irritability:
                return Verdict.FAILURE
            self._has_forgiven = True
        # On the paths that every step takes, naming the base class is quicker than super().
        return AgendaUser.reply(self, act)

    def _happens(self, chance: float) -> bool:
        # A habit that is off draws nothing, so Persona() holds the agenda user's very dialogs.
        return chance > 0 and self.rng.random() < chance

    def _is_needless(self, act: Act) -> bool:
        """Whether the agent asks what the user doesn't care about, or has already told it."""
        if act.intent == "request":
            return bool(act.requests) and act.requests[0] not in self.agenda
        if act.intent == "confirm_question":
            return not self._confirmed.isdisjoint(act.informs.items())
        # "Anything else?" is needless once the user has nothing left and has asked for the ticket.
        return TICKET in self.open_requests and self.agenda.keys() <= {TICKET}

    def _tell_opening_values(self) -> None:
        super()._tell_opening_values()
        if not self.goal.requests and self._happens(self.opens_fully):
            for slot in self.goal.constraints:
                self._tell_constraint(slot)
        else:
            self._volunteer(may_repeat=False)

    def _react(self, act: Act) -> None:
        intent = act.intent
        if intent == "request" and act.requests:
            if self._lets_pass():
                return
            self._on_request(act.requests[0])
            self._volunteer(may_repeat=True)
        elif intent == "confirm_question" and act.informs:
            if self._lets_pass():
                return
            self._on_read_back(*next(iter(act.informs.items())))
            if self.intent == "confirm_answer":
                self._confirmed.update(act.informs.items())
        else:
            AgendaUser._react(self, act)
        # The last moment for second thoughts is the booking that the user would have accepted.
        if self._will_change_mind and (self.accepted or self._happens(CHANGE_CHANCE_PER_TURN)):
            self._change_mind(at_booking=BOOKING in act.informs)

    def _lets_pass(self) -> bool:
        """Decide whether to ignore a question, and if so, prepare the reply."""
        if self.ignores_questions == 0 or self.rng.random() >= self.ignores_questions:
            return False
        # "Not sure" would be an answer: in words, it means that any value will do.
        self.intent = "greeting"
        self._forget()
        return True

    def _volunteer(self, may_repeat: bool) -> None:
        while self.volunteers and self.rng.random() < self.volunteers:
            constraints = self.goal.constraints
            slots = [slot for slot in self.agenda if slot in constraints]
            if may_repeat and not slots:
                slots = [slot for slot in constraints if slot not in self.informs]
            if not slots:
                return
            is_asking = self.intent == "request"
            self._tell_constraint(self.pick(slots))
            if is_asking:
                self.intent = "request"

    def _change_mind(self, at_booking: bool) -> None:
        """Replace a value that was stated in an earlier turn, if there is one to replace it."""
        goal = self.goal
        changes = possible_changes(self.domain, goal)
        stated = [slot for slot in changes if slot in self.heard and slot not in self.informs]
        if not stated:
            return
        self._will_change_mind = False
        slot = self.pick(stated)
        answered = [request for request in goal.requests if request not in self.agenda]
        self.change_goal(Goal(goal.constraints | {slot: self.pick(changes[slot])}, goal.requests))
        self._tell_constraint(slot)
        for request in answered:
            if slot in self.domain.details:
                del self.agenda[request]
            else:
                # The answer was about other rows. Asking again makes the tracker drop it.
                self.informs.pop(request, None)
                self._ask(request)
        if at_booking:
            self.intent = "deny"
        elif self.open_requests:
            self.intent = "request"


@lru_cache(maxsize=1024)
def possible_changes(domain: Domain, goal: Goal) -> dict[str, list[str]]:
    """Return, for each constraint that can change, other values with which a row meets the goal."""
    changes = {slot: _other_values(domain, goal, slot) for slot in sorted(goal.constraints)}
    return {slot: values for slot, values in changes.items() if values}


def _other_values(domain: Domain, goal: Goal, slot: str) -> list[str]:
    database, current = domain.database, goal.constraints[slot].lower()
    kept = {s: v for s, v in goal.constraints.items() if s != slot and s not in domain.unmatched}
    rows = database.matching(kept)
    if slot in domain.details:
        can_be_met = is_safe(database, rows, goal.requests)
        return [value for value in domain.details[slot] if can_be_met and value.lower() != current]
    return [
        value
        for value in database.commonest(slot, rows)
        if value.lower() != current
        and is_safe(database, rows & database.rows_with(slot, value), goal.requests)
    ]


class Crowd:
    """A user who is a different person in each dialog. The agent is not told which.

    :param people: The users to draw from, each with the same chance
    :ivar person: The user who holds the current dialog
    """

    def __init__(self, people: Iterable[User]) -> None:
        self.people = tuple(people)
        if not self.people:
            raise ValueError("A crowd needs at least one user")
        for person in self.people:
            if isinstance(person, type) or not isinstance(person, User):
                raise ValueError(f"A crowd holds users, such as Persona(), not {person!r}")

    def __repr__(self) -> str:
        return f"Crowd({list(self.people)})"

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        """Draw a person, who begins the dialog."""
        self.person = pick(self.people, rng)
        return self.person.open(dialog, rng)

    def reply(self, act: Act) -> Reply:
        """Let that person answer."""
        return self.person.reply(act)


# The chatty user's figures, and the crowd's share of changed minds, are fitted to DDQ's dialogs
# between people. The others are assumptions. docs/users.md gives the reasons.
CHATTY = Persona(opens_fully=0.55, volunteers=0.38)
FICKLE = Persona(changes_mind=0.88)
DISTRACTED = Persona(ignores_questions=0.3)
HURRIED = Persona(patience=7, irritability=0.25)
# Everybody in the crowd talks as the corpus's people do, and nobody is endlessly patient.
_ORDINARY = replace(CHATTY, patience=16, irritability=0.03)
PEOPLE = (
    _ORDINARY,
    replace(_ORDINARY, changes_mind=FICKLE.changes_mind),
    replace(_ORDINARY, ignores_questions=DISTRACTED.ignores_questions),
    replace(_ORDINARY, patience=HURRIED.patience, irritability=HURRIED.irritability),
)

# A function to make each user that an env's ``user`` argument can name. Python reads the
# attributes of a new object faster than those of a deep copy.
NAMED_USERS: dict[str, Callable[[], User]] = {
    "single-act": AgendaUser,
    "multi-act": lambda: AgendaUser(multi_act=True),
    "chatty": lambda: replace(CHATTY),
    "fickle": lambda: replace(FICKLE),
    "distracted": lambda: replace(DISTRACTED),
    "hurried": lambda: replace(HURRIED),
    "people": lambda: Crowd(map(replace, PEOPLE)),
}
