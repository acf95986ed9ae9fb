"""Lists of hypotheses with confidence scores, such as a speech recogniser gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dialog_gym.acts import DONTCARE, Act
from dialog_gym.users.noisy import NoisyUser

LIST_LENGTH = 3
# The sum of the two parameters of the first score's Beta distribution. With a smaller one, the
# scores of right and wrong values would lie further apart.
CONCENTRATION = 2.0
LOWEST_SCORE, HIGHEST_SCORE = 0.001, 0.99
# Each further hypothesis takes between these shares of what the earlier ones have left.
LEAST_SHARE, MOST_SHARE = 0.4, 0.8


class ScoreList(NamedTuple):
    """A list of hypotheses without its values.

    :param scores: The score of each hypothesis, highest first
    :param rank: The place of the true value in the list, from 0, or ``None`` if it is not there
    """

    scores: Sequence[float]
    rank: int | None

    def filled_in(
        self, heard: str, meant: str | None, values: Sequence[str], rng: np.random.Generator
    ) -> dict[str, float]:
        """Return the list with ``heard`` first, ``meant`` at its rank, and decoys elsewhere.

        :param values: The slot's values. The decoys are drawn from these and "I do not care".
        """
        # Enough distinct values are drawn to fill the list even if two of them are taken.
        places = _distinct(len(values) + 1, len(self.scores) + 2, rng)
        drawn = [values[place] if place < len(values) else DONTCARE for place in places]
        decoys = {value.lower(): value for value in drawn}
        decoys.pop(heard.lower(), None)
        hidden = decoys.pop(meant.lower(), None) if meant else None
        listed = [heard, *decoys.values()]
        if self.rank and meant:
            listed.insert(self.rank, meant)
        elif hidden:
            # When a slot has very few values, a list that was cut short would give the truth away.
            listed.append(hidden)
        return dict(zip(listed, self.scores, strict=False))


def _distinct(count: int, wanted: int, rng: np.random.Generator) -> list[int]:
    """Return up to ``wanted`` distinct numbers below ``count``, in a random order."""
    if count <= 2 * wanted:
        return rng.permutation(count)[:wanted].tolist()
    drawn: dict[int, None] = {}
    while len(drawn) < wanted:
        drawn[int(rng.random() * count)] = None
    return list(drawn)


def draw_scores(error_rate: float, is_right: bool, rng: np.random.Generator) -> ScoreList:
    """Return calibrated scores: a hypothesis with the score 0.8 is right 8 times in 10.

    :param error_rate: The share of all first hypotheses that are wrong
    :param is_right: Whether this one is right
    """
    # Scores follow Beta(a, b) with the mean 1 - error_rate. By Bayes' rule, those of right values
    # then follow Beta(a + 1, b), and those of wrong values Beta(a, b + 1).
    wrong = CONCENTRATION * min(error_rate, 1 - LOWEST_SCORE)
    first = rng.beta(CONCENTRATION - wrong + is_right, wrong + (not is_right))
    scores = [round(min(max(first, LOWEST_SCORE), HIGHEST_SCORE), 3)]
    rank = 0 if is_right else None
    for place in range(1, LIST_LENGTH):
        left = 1 - sum(scores)
        share = LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * rng.random()
        scores.append(round(min(scores[-1], share * left), 4))
        if rank is None and rng.random() * left < scores[-1]:
            rank = place
    return ScoreList(scores, rank)


class ScoringUser(NoisyUser):
    """The noisy channel, which also gives a list of hypotheses for each value that arrives.

    The first hypothesis is what ``NoisyUser`` would deliver, so it is wrong just as often.
    """

    def _garble(self, act: Act) -> Act:
        heard = super()._garble(act)
        lost = self.slot_error_rate * self.error_kinds.count("drop") / len(self.error_kinds)
        if not heard.informs or lost == self.slot_error_rate:
            return heard
        error_rate = (self.slot_error_rate - lost) / (1 - lost)
        hypotheses = {}
        for slot, value in heard.informs.items():
            meant = act.informs.get(slot)
            is_right = meant is not None and meant.lower() == value.lower()
            scores = draw_scores(error_rate, is_right, self.rng)
            hypotheses[slot] = scores.filled_in(value, meant, self.domain.values[slot], self.rng)
        return heard._replace(hypotheses=hypotheses)
