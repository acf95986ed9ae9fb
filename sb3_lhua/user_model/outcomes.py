"""When the user ends a dialog, and whether it was a success."""

import numpy as np

from dialog_gym.acts import FAREWELLS
from dialog_gym.dialogs.progress import Shortfalls
from dialog_gym.users.situations import EVENTS, Situations
from sb3_lhua.state import Stateful
from sb3_lhua.user_model.habits import HYPOTHESES, Habits, infer_habits, no_habits

FAREWELL_EVENTS = [EVENTS.index(intent) for intent in FAREWELLS]
BOOKING = EVENTS.index("booking")
# The chance of a bad outcome that nothing explains.
LEAK = 1e-3
# A shortfall is taken to fail a dialog, with as much conviction as this many dialogs would give.
CONVICTION = 8
# With no success in the latest dialogs, the model grants any habit this chance of not striking.
OPTIMISM, LATELY = 0.3, 6
# How much less likely a habit about one slot is than one about any other event.
SLOT_PRIOR = 0.3


def hang_up_counts(situations: Situations) -> np.ndarray:
    """Return what could set off a hang-up.

    That is each count of this turn's events and, at a booking, whatever hasn't been done.
    """
    memory = situations.memory
    now = memory[:, 2:] > 0
    never = now[:, :, BOOKING, None] & (memory[:, :1] == 0)
    return np.concatenate([memory * now, never], axis=1).reshape(len(memory), -1)


def failure_counts(situations: Situations) -> np.ndarray:
    """Return what could spoil a finished dialog.

    That is how often each event happened, in all and since the booking, and whether it never
    happened at all, before the booking, or after it.
    """
    total, since = situations.memory[:, 0], situations.memory[:, 1]
    return np.hstack([total, since, total == 0, total == since, since == 0])


class Outcomes(Stateful):
    """Forecasts the end of a dialog and its success, from its shortfalls and the user's habits.

    :ivar strengths: The chance that each shortfall, ``closing`` and a hang-up make a dialog fail
    """

    saved = ("hang_ups", "failures", "strengths", "optimism")

    def __init__(self) -> None:
        self.hang_ups = list(no_habits())
        self.failures = list(no_habits())
        self.strengths = np.full(len(Shortfalls._fields) + 2, 1 - LEAK)
        self.optimism = OPTIMISM

    def forecast(self, situations: Situations) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance that each dialog ends now, and that it is a success if it does."""
        causes = _known_causes(situations)
        is_farewell = ~causes[:, -1]
        end = is_farewell.astype(float)
        success = self._spared_by(causes)
        # A model that sees no way to succeed would teach the policy to give up.
        doubt = 1 - self.optimism
        hang_ups, failures = Habits(*self.hang_ups), Habits(*self.failures)
        if hang_ups.chances.any():
            survivals = hang_ups.survivals(hang_up_counts(situations))
            # Only the more hopeful half of the hypotheses count. A policy that avoided whatever
            # might be to blame would never find out that it isn't.
            hazard = 1 - np.sort(survivals)[:, HYPOTHESES // 2 :].mean(1)
            end = np.maximum(end, doubt * hazard)
        if failures.chances.any() and is_farewell.any():
            survivals = failures.survivals(failure_counts(situations))
            success *= 1 - doubt * (1 - survivals.mean(1))
        return end, success

    def fit(
        self, situations: Situations, ended: np.ndarray, won: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Infer everything afresh from the real turns, which come oldest first."""
        causes = _known_causes(situations)
        seen, spared = causes[ended].sum(0), causes[won].sum(0)
        self.strengths = np.minimum(1 - spared / (seen + CONVICTION), 1 - LEAK)
        self.optimism = OPTIMISM / (1 + won[ended][-LATELY:].sum()) ** 2

        prior = np.full(situations.memory.shape[2], SLOT_PRIOR)
        prior[: len(EVENTS)] = 1
        for name, rows, counts, happened, base in (
            ("hang_ups", causes[:, -1], hang_up_counts, ended, np.full(len(ended), 1 - LEAK)),
            ("failures", ended, failure_counts, ~won, self._spared_by(causes)),
        ):
            table = counts(Situations(*(column[rows] for column in situations)))
            weights = np.resize(prior, table.shape[1])
            habits = infer_habits(table, happened[rows], base[rows], weights, rng)
            setattr(self, name, list(habits))

    def _spared_by(self, causes: np.ndarray) -> np.ndarray:
        return (1 - LEAK) * (1 - causes * self.strengths).prod(1)


def _known_causes(situations: Situations) -> np.ndarray:
    """Return each dialog's shortfalls, whether it ends in ``closing``, and whether it goes on."""
    thanks, closing = (situations.memory[:, 2, event] > 0 for event in FAREWELL_EVENTS)
    return np.column_stack([situations.shortfalls > 0, closing, ~(thanks | closing)])
