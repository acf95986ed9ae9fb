"""A user whose replies are drawn from a learned model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from dialog_gym.acts import INTENTS, TICKET, Act, Reply, Verdict
from dialog_gym.common.randomness import pick
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.users.noisy import pick_other
from dialog_gym.users.situations import Observer, Situations, expected_values

# A reply's form is its intent, and whether it informs and requests no slot, one or several.
# Drawing the form first keeps a user who says one thing from saying none or three.
SEVERAL = 2
FORMS = tuple(
    (intent, informs, requests)
    for intent in INTENTS
    for informs in range(SEVERAL + 1)
    for requests in range(SEVERAL + 1)
)


class Forecast(NamedTuple):
    """The probabilities of the replies in B situations over S slots.

    :param end: (B,) That the user ends the dialog
    :param success: (B,) That it is a success, if it ends
    :param form: (B, len(FORMS)) Of each form of reply, if it goes on
    :param informs: (B, S) That a slot is informed, if any is
    :param requests: (B, S) That a slot is requested, if any is
    :param misheard: (B, S) That an informed slot arrives with a wrong value
    """

    end: np.ndarray
    success: np.ndarray
    form: np.ndarray
    informs: np.ndarray
    requests: np.ndarray
    misheard: np.ndarray


@runtime_checkable
class UserModel(Protocol):
    """A model of the user, batched on NumPy arrays.

    A model may also have an attribute ``scores``, whose method ``draw(is_right, rng)`` returns a
    ``ScoreList`` or ``None``. Its values then come with hypotheses, if the tracker reads them.
    """

    slots: tuple[str, ...]

    def forecast(self, situations: Situations) -> Forecast: ...


def draw_replies(
    model: UserModel, observer: Observer, rows: Sequence[int], rng: np.random.Generator
) -> list[Reply]:
    """Return the simulated user's next reply in some of an observer's dialogs.

    The model picks the intent and the slots, and the goal supplies the values.
    """
    slots, dialogs = model.slots, [observer.dialogs[row] for row in rows]
    forecast = model.forecast(observer.describe(rows))
    end_draws, success_draws, form_draws = rng.random((3, len(dialogs)))
    ends = (end_draws < forecast.end).tolist()
    successes = (success_draws < forecast.success).tolist()
    forms = (forecast.form.cumsum(1)[:, :-1] < form_draws[:, None]).sum(1).tolist()
    amounts = forecast.form.reshape(len(dialogs), -1, SEVERAL + 1, SEVERAL + 1).sum(1)
    tellable = [slot != TICKET for slot in slots]
    informed = _SlotDraws(forecast.informs * tellable, amounts.sum(2), rng)
    requested = _SlotDraws(forecast.requests, amounts.sum(1), rng)

    is_misheard = (rng.random(forecast.misheard.shape) < forecast.misheard).tolist()
    scores = getattr(model, "scores", None) if observer.dialogs[0].tracker.reads_scores else None

    replies: list[Reply] = []
    for row, dialog in enumerate(dialogs):
        if ends[row] and dialog.tracker.turn:
            replies.append(Verdict(successes[row]))
            continue
        intent, n_informs, n_requests = FORMS[forms[row]]
        informs, hypotheses = {}, {}
        for column in informed.take(row, n_informs):
            slot = slots[column]
            values = expected_values(dialog, slot)
            value = meant = values[0] if len(values) == 1 else pick(values, rng)
            if is_misheard[row][column]:
                value = pick_other(dialog.task.domain.values[slot], value, rng)
            informs[slot] = value
            if scores and (drawn := scores.draw(value.lower() == meant.lower(), rng)):
                known = dialog.task.domain.values[slot]
                hypotheses[slot] = drawn.filled_in(value, meant, known, rng)
        asked = [slots[c] for c in requested.take(row, n_requests) if slots[c] not in informs]
        replies.append(Act(intent, informs, tuple(asked), (), hypotheses))
    return replies


class _SlotDraws:
    """Draws one slot in proportion to its odds, or several by a coin for each.

    :param probabilities: (B, S) That each slot is drawn, if any is
    :param amounts: (B, 3) That none, one and several are drawn
    """

    def __init__(
        self, probabilities: np.ndarray, amounts: np.ndarray, rng: np.random.Generator
    ) -> None:
        coins = rng.random(probabilities.shape)
        odds = probabilities / (1.0001 - probabilities) + 1e-12
        # The winner of a race of exponential times is a weighted choice.
        self.winners = (odds / (1e-12 - np.log1p(-coins))).argmax(1).tolist()
        # The draws of several slots must supply whatever those of one slot leave of a probability.
        one, several = amounts[:, 1:2], amounts[:, 2:]
        left = probabilities * (one + several) - one * odds / odds.sum(1, keepdims=True)
        self.heads = coins * several < left

    def take(self, row: int, amount: int) -> list[int]:
        if amount < SEVERAL:
            return [self.winners[row]] * amount
        return np.flatnonzero(self.heads[row]).tolist() or [self.winners[row]]


class ModelUser:
    """A user model behind the ``User`` protocol, one dialog at a time."""

    def __init__(self, model: UserModel) -> None:
        self.model = model

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        self.observer, self.rng = Observer([dialog], self.model.slots), rng
        (opening,) = draw_replies(self.model, self.observer, [0], rng)
        assert isinstance(opening, Act)
        return opening

    def reply(self, act: Act) -> Reply:
        return draw_replies(self.model, self.observer, [0], self.rng)[0]
