"""Why a user hangs up or is left unsatisfied: a Bayesian model of a few simple habits.

A dialog has one outcome, so a neural network would have a handful of examples to learn these
from. Here a *habit* is a trigger, such as "more than 8 turns" or "no read-back before the
booking", and the chance that it ends the dialog badly. A hypothesis is a few habits, any of
which can be the cause (a noisy OR). Gibbs sampling draws an ensemble of hypotheses that fit the
real dialogs, so causes that the data can't tell apart each keep a share of the blame.

A habit may also strike only as its count reaches the threshold. That describes a limit which only
some users have: those who go on after it are the ones who don't mind.
"""

from typing import NamedTuple

import numpy as np

HYPOTHESES = 16
HABITS_EACH = 4
SWEEPS = 3
CHANCES = np.array([0.04, 0.12, 0.3, 0.6, 0.99])
CHANCE_PRIOR = np.array([0.35, 0.15, 0.07, 0.03, 0.4])
# The prior chance that each place in a hypothesis holds a habit at all.
HABIT_PRIOR = 0.3
# The prior chance that a habit is new, and the numbers of its latest effects that it may date from.
CHANGE_PRIOR = 0.002
ONSETS = (4, 8, 16, 32)
MAX_THRESHOLD = 32
NO_CEILING = np.iinfo(np.int16).max
# How much less likely a limit that only some users have is than a habit of everybody's.
LIMIT_PRIOR = 0.3
LOG_SURVIVALS = np.log1p(-CHANCES)


class Habits(NamedTuple):
    """An ensemble of H hypotheses, each of N habits. A habit fires if its count is high enough.

    :param counts: (H, N) Which of a situation's counts each habit looks at
    :param thresholds: (H, N) The least value of that count at which it fires
    :param ceilings: (H, N) The greatest value at which it fires
    :param chances: (H, N) The chance that it then has its effect; 0 where there is no habit
    """

    counts: np.ndarray
    thresholds: np.ndarray
    ceilings: np.ndarray
    chances: np.ndarray

    def survivals(self, counts: np.ndarray) -> np.ndarray:
        """Return each hypothesis's chance that no habit takes effect, for each row of counts."""
        fires = _fires(counts[:, self.counts], self.thresholds, self.ceilings)
        return (1 - fires * self.chances).prod(2)


def no_habits() -> Habits:
    zeros = np.zeros((3, HYPOTHESES, HABITS_EACH), np.int64)
    return Habits._make([*zeros, np.zeros(zeros.shape[1:])])


def infer_habits(
    counts: np.ndarray,
    happened: np.ndarray,
    base_survival: np.ndarray,
    prior: np.ndarray,
    rng: np.random.Generator,
) -> Habits:
    """Draw hypotheses from the posterior.

    Only a trigger that was present at some bad outcome is considered. So where there is no
    evidence the model is optimistic, and the learner tries things.

    :param counts: (R, K) The counts in each of R real situations, oldest first
    :param happened: (R,) Whether the bad outcome followed
    :param base_survival: (R,) The chance that it wouldn't have, with no habit at all
    :param prior: (K,) How likely each count is to matter, relative to the others
    """
    # An outcome that has a known cause says nothing of habits.
    unexplained = happened & (base_survival > 0.1)
    bad_rows = np.flatnonzero(unexplained)
    if not len(bad_rows):
        return no_habits()
    highest = np.minimum(counts[bad_rows].max(0), MAX_THRESHOLD)
    columns = np.repeat(np.arange(len(highest)), highest)
    thresholds = np.arange(len(columns)) - np.repeat(highest.cumsum() - highest, highest) + 1
    log_prior = np.log(prior[columns] / prior.sum() / np.sqrt(thresholds * highest[columns]))
    ceilings = np.full(len(columns), NO_CEILING)

    # A limit that only some users have shows once it has struck twice, and others have passed it.
    is_limit = (counts[bad_rows][:, columns] == thresholds).sum(0) > 1
    is_limit &= counts.max(0)[columns] > thresholds
    ceilings = np.append(ceilings, thresholds[is_limit])
    log_prior = np.append(log_prior, log_prior[is_limit] + np.log(LIMIT_PRIOR))
    columns, thresholds = (np.append(each, each[is_limit]) for each in (columns, thresholds))

    # The user may have changed, so each trigger also comes in versions that began lately.
    onsets = np.array([0, *(bad_rows[-count] for count in ONSETS if count <= len(bad_rows))])
    fires = _fires(counts[:, columns], thresholds, ceilings)
    stretches = np.searchsorted(onsets, np.arange(len(counts)), "right") - 1
    is_after = (stretches >= np.arange(len(onsets))[:, None]) & ~happened
    harmless = (is_after.astype(np.float32) @ fires.astype(np.float32)).ravel()
    at_bad = (fires[bad_rows] & (bad_rows >= onsets[:, None])[:, :, None]).transpose(0, 2, 1)
    at_bad = at_bad.reshape(-1, len(bad_rows)).astype(np.float32)
    onset_prior = np.where(np.arange(len(onsets)) > 0, np.log(CHANGE_PRIOR), 0)
    # All of a habit's log-probability but for the bad outcomes, which habits explain together.
    alone = (onset_prior[:, None] + log_prior).reshape(-1, 1) + harmless[:, None] * LOG_SURVIVALS
    alone += np.log(CHANCE_PRIOR * HABIT_PRIOR / (1 - HABIT_PRIOR))

    triggers, levels = _gibbs(at_bad, alone, np.log(base_survival[bad_rows]), rng)
    chances = np.where(triggers < 0, 0, CHANCES[levels])
    triggers %= len(columns)
    return Habits(columns[triggers], thresholds[triggers], ceilings[triggers], chances)


def _fires(counts: np.ndarray, thresholds: np.ndarray, ceilings: np.ndarray) -> np.ndarray:
    return (counts >= thresholds) & (counts <= ceilings)


def _gibbs(
    at_bad: np.ndarray, alone: np.ndarray, log_base: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Redraw each habit of each hypothesis in turn, given its others.

    Returns each habit's trigger, or -1 for none, and its index in ``CHANCES``.

    :param at_bad: (triggers, bad outcomes) Whether each trigger was present
    :param alone: (triggers, chances) The log-odds of each habit, leaving the bad outcomes aside
    """
    # Most habits are ruled out even if they were the only explanation of every bad outcome.
    best_case = alone + at_bad @ _gain(log_base[None])[0]
    kept, kept_levels = np.nonzero(best_case > -8)
    effects = np.zeros((HABITS_EACH, HYPOTHESES, len(log_base)))
    picks = np.full((HYPOTHESES, HABITS_EACH), len(kept))
    present, inverse = np.unique(kept, return_inverse=True)
    # The last choice is no habit.
    options = np.vstack([at_bad[kept] * LOG_SURVIVALS[kept_levels, None], 0 * log_base])
    log_odds = np.zeros((HYPOTHESES, len(kept) + 1))
    for place in list(range(HABITS_EACH)) * SWEEPS:
        effects[place] = 0
        gains = at_bad[present] @ _gain(log_base + effects.sum(0)).astype(np.float32)
        log_odds[:, :-1] = alone[kept, kept_levels] + gains[:, inverse, kept_levels]
        odds = np.exp(log_odds - log_odds.max(1, keepdims=True)).cumsum(1)
        picks[:, place] = (odds < rng.random((HYPOTHESES, 1)) * odds[:, -1:]).sum(1)
        effects[place] = options[picks[:, place]]
    return np.append(kept, -1)[picks], np.append(kept_levels, 0)[picks]


def _gain(log_survival: np.ndarray) -> np.ndarray:
    """Return how much likelier each bad outcome becomes with one more habit of each chance."""
    before = log_survival[..., None]
    return np.log(-np.expm1(before + LOG_SURVIVALS)) - np.log(-np.expm1(before))
