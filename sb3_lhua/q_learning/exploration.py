"""Choosing actions from Q-values, and when to try something else."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dialog_gym.acts import BOOKING, FAREWELLS, TICKET
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.dialog import Dialog

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

# A detour leaves at least so many of the agent's turns.
TURNS_TO_FINISH = 3


def epsilon_greedy(
    q_values: np.ndarray,
    masks: np.ndarray | None,
    eps: float,
    rng: np.random.Generator,
    odds: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return an action for each row of Q-values, and whether it is other than the best one.

    :param masks: The actions that may be taken at all
    :param odds: Each action's odds in a random choice; by default, equal for those allowed
    """
    best = (q_values if masks is None else np.where(masks, q_values, -np.inf)).argmax(1)
    if not eps:
        return best, np.zeros(len(best), bool)
    odds = masks if odds is None else odds
    # The winner of a race of exponential times is a weighted choice.
    random = ((1 if odds is None else odds) / rng.standard_exponential(q_values.shape)).argmax(1)
    actions = np.where(rng.random(len(best)) < eps, random, best)
    return actions, actions != best


def explore(
    model: "DialogDQN",
    dialogs: Sequence[Dialog],
    observations: np.ndarray,
    scores: np.ndarray,
    masks: np.ndarray | None,
    eps: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return an action for each dialog, real or simulated, and whether it is an exploring one.

    That is the best-scored action, or with chance ``eps`` a random one that doesn't look useless,
    or a ``detour`` if the latest rehearsal has made the model curious.
    """
    odds = None
    if masks is None and model.settings.useless_penalty:
        # Questions come in many slots, and would otherwise crowd out the other intents.
        questions = np.array([intent == "request" for intent, _ in model.layout.actions])
        useful = model.uselessness.of(observations) == 0
        n_questions = (useful & questions).sum(1, keepdims=True)
        odds = useful / np.where(questions, np.maximum(1, n_questions / 2), 1)
    actions, explored = epsilon_greedy(scores, masks, eps, rng, odds)
    if curiosity := model.rehearsal.curiosity:
        for row in np.flatnonzero(rng.random(len(dialogs)) < curiosity).tolist():
            other = detour(dialogs[row], actions[row], rng)
            if other != actions[row] and (masks is None or masks[row, other]):
                actions[row], explored[row] = other, True
    return actions, explored


def detour(dialog: Dialog, action: int, rng: np.random.Generator) -> int:
    """Return something untried to do instead, if the action would book or end the dialog.

    A user may need something that no goal mentions, such as a read-back before the booking.
    Each kind of action is tried once at most, however many slots it comes in.
    """
    actions = dialog.task.actions
    act = actions.act(action, dialog.tracker)
    is_last_step = act.intent in FAREWELLS or BOOKING in act.informs
    if not is_last_step or dialog.tracker.turn + 2 * TURNS_TO_FINISH > dialog.task.max_turns:
        return action
    tried = {_kind(actions.names[action]), f"inform({BOOKING})", *FAREWELLS}
    for turn in reversed(dialog.transcript.turns):
        if BOOKING in turn.agent.informs:
            break
        tried.add(_kind(turn.action))
    kinds: dict[str, list[int]] = {}
    for index, name in enumerate(actions.names):
        # A bare ``inform`` would book.
        if name != "inform" and _kind(name) not in tried:
            kinds.setdefault(_kind(name), []).append(index)
    return pick(pick(list(kinds.values()), rng), rng) if kinds else action


def _kind(name: str) -> str:
    """Return an action's name without its slot, unless that is the ticket or the booking."""
    return name if TICKET in name or BOOKING in name else name.partition("(")[0]
