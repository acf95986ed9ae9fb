"""Hand-written policies that see only the tracker, and a search for the best of them.

They are yardsticks for learned policies. No learner uses them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, product
from typing import Any, Literal, NamedTuple, cast

import gymnasium as gym
import numpy as np

from dialog_gym.acts import BOOKING
from dialog_gym.common.spelling import unknown_name
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.tracker import BookingStatus, Tracker
from dialog_gym.envs.env import DialogEnv
from dialog_gym.evaluation import Evaluation, Evaluator, Policy, batched, play_in_turn

READ_BACKS = ("never", "in doubt", "details", "always")
SWITCHES = (
    "answer_first",
    "offer_choices",
    "rebook",
    "ask_when_denied",
    "ask_again",
    "prompt_for_rest",
)
# Each round of a race keeps a third of the scripts, and gives each three times the dialogs.
RACE_FACTOR = 3
# How often the search tries every single change to its best script so far.
REFINEMENTS = 4
# Keeps the search's dialogs apart from those of an evaluation with the same seed.
SEARCH_STREAM = 0x5C21


@dataclass(frozen=True)
class Script:
    """Ask questions, answer the user's requests, book, and thank. It suits both action spaces.

    :param questions: How far down the order of asking to go; all the way by default
    :param prompt_until: After the questions, say ``confirm_answer`` ("anything else?") until
        the agent has taken this many turns
    :param answer_first: Answer each request at once, before the remaining questions
    :param offer_choices: Answer with ``multiple_choice``, where the action space has it
    :param rebook: When a booking is denied, prompt for more and book again
    :param read_back: When to confirm the user's values: ``"never"``; ``"in doubt"``, which is
        when no row matches or the booking was denied; ``"details"``, which is then and also
        whenever the user gives a detail that the table can't check; or ``"always"``
    :param order: The slots in the order of asking; the domain's order by default. Only slot
        actions can follow another order.
    :param enough_rows: Once at most this many rows match, ask only for the booking's details
    :param ask_when_denied: When a booking is denied, ask the questions that were left out
    :param ask_again: Repeat a question that got no answer. Only slot actions can do that.
    :param prompt_for_rest: After the questions, prompt until the user gives no further value
    """

    questions: int | None = None
    prompt_until: int = 0
    answer_first: bool = False
    offer_choices: bool = False
    rebook: bool = False
    read_back: Literal["never", "in doubt", "details", "always"] = "never"
    order: tuple[str, ...] | None = None
    enough_rows: int = 0
    ask_when_denied: bool = False
    ask_again: bool = False
    prompt_for_rest: bool = False

    def __post_init__(self) -> None:
        if self.read_back not in READ_BACKS:
            raise ValueError(f"read_back must be one of {READ_BACKS}, not {self.read_back!r}")
        for name in ("questions", "prompt_until", "enough_rows"):
            number = getattr(self, name)
            is_count = isinstance(number, int | np.integer) and number >= 0
            if not is_count and (name, number) != ("questions", None):
                raise ValueError(f"{name} must be a whole number from 0, not {number!r}")
        for name in SWITCHES:
            if getattr(self, name) not in (False, True):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}")
        if isinstance(self.order, str):
            raise ValueError(f"order is a list of slots: write [{self.order!r}]")
        if self.order is not None:
            object.__setattr__(self, "order", tuple(self.order))

    def policy(self, env: gym.Env) -> Policy:
        """Return the script as a function of the observation, for the dialogs in ``env``."""
        core = cast(DialogEnv, env.unwrapped)
        index, askable = core.task.actions.index, core.task.domain.ask
        for slot in self.order or ():
            if slot not in askable:
                raise unknown_name("slot to ask for", slot, askable)

        @cache
        def closest_action(intent: str, slot: str) -> int:
            # A space that has no way to answer a request makes the script give up.
            names = (f"{intent}({slot})", intent, f"inform({slot})", "thanks")
            return next(index[name] for name in names if name in index)

        return lambda observation: closest_action(*self.move(core.dialog.tracker))

    def move(self, tracker: Tracker) -> tuple[str, str]:
        """Return the next intent, and its slot if it has one."""
        is_booked = bool(tracker.booking) and tracker.booking == tracker.filled
        is_denied = is_booked and tracker.booking_status == BookingStatus.DENIED
        if self.ask_again and (slot := _unanswered_question(tracker)):
            return "request", slot
        if self._reads_back(tracker, is_denied):
            return "confirm_question", ""
        if not (self.answer_first and tracker.pending):
            if slot := self._next_question(tracker, is_denied):
                return "request", slot
            if self._prompts(tracker):
                return "confirm_answer", ""
        for slot in tracker.pending:
            can_offer = self.offer_choices and tracker.options(slot)
            return "multiple_choice" if can_offer else "inform", slot
        if not is_booked:
            return "inform", BOOKING
        return "confirm_answer" if is_denied and self.rebook else "thanks", ""

    def _reads_back(self, tracker: Tracker, is_denied: bool) -> bool:
        if self.read_back == "never" or not tracker.unconfirmed:
            return False
        if self.read_back == "always" or is_denied or not tracker.rows:
            return True
        details = tracker.domain.details
        return self.read_back == "details" and next(reversed(tracker.unconfirmed)) in details

    def _next_question(self, tracker: Tracker, is_denied: bool) -> str | None:
        domain = tracker.domain
        slots: Iterable[str] = domain.ask if self.order is None else self.order
        if not (is_denied and self.ask_when_denied):
            slots = tuple(slots)[: self.questions]
            if self.enough_rows and 0 < tracker.rows.bit_count() <= self.enough_rows:
                slots = [slot for slot in slots if slot in domain.details]
        return next(filter(tracker.is_open, slots), None)

    def _prompts(self, tracker: Tracker) -> bool:
        if tracker.turn // 2 < self.prompt_until:
            return True
        if not self.prompt_for_rest or tracker.answered or tracker.booking:
            return False
        agent, user = tracker.agent_act, tracker.user_act
        return agent is None or agent.intent != "confirm_answer" or bool(user and user.informs)


def _unanswered_question(tracker: Tracker) -> str | None:
    """Return the slot of the agent's last question or read-back, if the user let that pass."""
    agent, user = tracker.agent_act, tracker.user_act
    if agent is None or user is None or agent.intent not in ("request", "confirm_question"):
        return None
    slot = next(iter(agent.requests or agent.informs), None)
    is_answered = user.intent in ("confirm_answer", "thanks") or slot in user.informs
    return (
        slot if slot in tracker.domain.ask and not (is_answered or slot in user.requests) else None
    )


class Score(NamedTuple):
    """Means over dialogs. ``steps`` counts the agent's turns."""

    success: float
    total_reward: float
    steps: float


def score(env: gym.Env, policy: Policy, dialogs: int, seed: int = 0) -> Score:
    """Hold ``dialogs`` dialogs in ``env``, with its goals in rotation, and return the means."""
    totals = Evaluation.of(play_in_turn(env, policy, dialogs, seed))
    return Score(totals.success, totals.mean_return, totals.mean_turns)


def best_script(
    env: gym.Env,
    seed: int = 0,
    *,
    by: Literal["return", "success"] = "return",
    effort: int = 1,
    **fixed: Any,
) -> Script:
    """Search widely for the best ``Script`` on an environment.

    Several hundred scripts race by successive halving. Then the winner races against every
    script that differs from it in one argument, or in the place of one slot in its order, and
    so on up to four times. The search reads the env's goals, and holds 20,000 to 50,000 dialogs
    with copies of its user. Measure the result on other dialogs, for example with ``score``.

    :param env: The environment, which is copied and never stepped
    :param seed: The seed of the search's dialogs
    :param by: Whether to rank by mean ``"return"``, or by ``"success"`` with ties going to the
        higher return. Ranking by success takes three times the dialogs.
    :param effort: Multiplies the number of dialogs, which separates close scripts more surely
    :param fixed: Arguments of ``Script`` to keep as given, such as ``read_back="never"``
    """
    if by not in ("return", "success"):
        raise ValueError(f"by must be 'return' or 'success', not {by!r}")
    if not isinstance(effort, int) or effort < 1:
        raise ValueError(f"effort must be a whole number from 1, not {effort!r}")
    task, evaluator, rounds = env.get_wrapper_attr("task"), Evaluator(env), count()

    # Success tells less about a script than return does, so it takes more dialogs to rank by it.
    effort *= 3 if by == "success" else 1

    def race(candidates: Iterable[Script], dialogs: int) -> Script:
        scripts = list(dict.fromkeys(replace(script, **fixed) for script in candidates))
        while len(scripts) > 1:
            # All scripts of a round meet the same goals and openings.
            seeds = (seed, SEARCH_STREAM, next(rounds))
            merits = {}
            for script in scripts:
                totals = evaluator.evaluate(batched(script.policy), dialogs * effort, seeds)
                merits[script] = (totals.success if by == "success" else 0, totals.mean_return)
            scripts.sort(key=merits.__getitem__, reverse=True)
            scripts = scripts[: max(1, len(scripts) // RACE_FACTOR)]
            dialogs *= RACE_FACTOR
        return scripts[0]

    best = race(_first_candidates(task), dialogs=6)
    for _ in range(REFINEMENTS):
        challenger = race((s for s in _neighbours(best, task) if s != best), dialogs=30)
        if race([best, challenger], dialogs=600) == best:
            break
        best = challenger
    return best


def _first_candidates(task: Task) -> Iterator[Script]:
    """Yield a grid over the arguments that matter most."""
    domain = task.domain
    order = domain.ask
    if _has_slot_actions(task):
        wanted = Counter(slot for goal in task.goals for slot in goal.constraints)
        order = tuple(sorted(order, key=wanted.__getitem__, reverse=True))
    most = min(len(order), task.max_turns // 2)
    grid = product(range(most + 1), READ_BACKS, (False, True), (False, True))
    for questions, read_back, answer_first, prompt_for_rest in grid:
        yield Script(
            questions,
            order=order,
            read_back=read_back,  # type: ignore[arg-type]
            answer_first=answer_first,
            prompt_for_rest=prompt_for_rest,
            rebook=True,
            ask_again=_has_slot_actions(task),
        )
    yield Script(len(domain.ask), order=domain.ask)
    rest = [slot for slot in domain.ask if slot not in domain.basic]
    if _has_slot_actions(task):
        yield Script(len(domain.basic), order=(*domain.basic, *rest), rebook=True)


def _neighbours(script: Script, task: Task) -> Iterator[Script]:
    """Yield the scripts that differ from ``script`` in one argument, or in one slot's place."""
    order, asked = script.order or task.domain.ask, script.questions or 0
    choices: dict[str, Sequence[Any]] = {
        "questions": range(min(len(order), task.max_turns // 2) + 1),
        "prompt_until": (0, *range(2, min(task.max_turns // 2, 20), 2)),
        "read_back": READ_BACKS,
        "enough_rows": (0, 1, 2, 5),
    }
    choices.update(dict.fromkeys(SWITCHES, (False, True)))
    for name, values in choices.items():
        yield from (replace(script, **{name: value}) for value in values)
    if not _has_slot_actions(task):
        return
    for slot in order[: asked + 3]:
        first = [other for other in order[:asked] if other != slot]
        rest = [other for other in order[asked:] if other != slot]
        yield replace(script, order=(slot, *first, *rest), questions=len(first) + 1)
        yield replace(script, order=(*first, slot, *rest), questions=len(first) + 1)
        yield replace(script, order=(*first, slot, *rest), questions=len(first))


def _has_slot_actions(task: Task) -> bool:
    return "request" not in task.actions.index
