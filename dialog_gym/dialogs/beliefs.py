"""A belief about one slot: a distribution over the values that the user may have meant."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from dialog_gym.acts import DONTCARE

# A recogniser's scores never rule a value out: those that it doesn't list share at least this.
LEAST_UNLISTED = 1e-3


class Belief(NamedTuple):
    """A distribution over a slot's values, in which all but a few are equally likely.

    :param listed: The probability of each value that has come up, and of "I do not care"
    :param unlisted: The probability of each of the other values
    :param n_unlisted: How many other values there are
    """

    listed: Mapping[str, float]
    unlisted: float = 0.0
    n_unlisted: int = 0

    @classmethod
    def certain(cls, value: str, n_values: int) -> "Belief":
        """Return the belief that one value, of a slot's ``n_values``, is surely the one meant."""
        listed = {DONTCARE: 0.0, value: 1.0}
        return cls(listed, 0.0, max(0, n_values + 1 - len(listed)))

    @property
    def is_certain(self) -> bool:
        """Whether one value has all the probability."""
        return 1 in self.listed.values()

    @property
    def entropy(self) -> float:
        """The entropy as a share of the highest that it can be, so from 0 to 1."""
        nats = sum(map(_nats, self.listed.values())) + self.n_unlisted * _nats(self.unlisted)
        return min(1.0, nats / math.log(max(2, len(self.listed) + self.n_unlisted)))

    def faded(self, share: float, indifference: float) -> "Belief":
        """Return the belief after a share of it has been forgotten.

        :param indifference: How much of that share goes to "I do not care". The rest is spread
            evenly over the other values.
        """
        each = share * (1 - indifference) / max(1, len(self.listed) - 1 + self.n_unlisted)
        listed = {
            value: (1 - share) * chance + (share * indifference if value == DONTCARE else each)
            for value, chance in self.listed.items()
        }
        return Belief(listed, (1 - share) * self.unlisted + each, self.n_unlisted)

    def after_hearing(self, hypotheses: Mapping[str, float]) -> "Belief":
        """Return the belief after a recogniser's list, whose scores serve as likelihoods."""
        n_others = max(1, len(self.listed) + self.n_unlisted - len(hypotheses))
        left_over = max(1 - sum(hypotheses.values()), LEAST_UNLISTED)
        return self.weighted(hypotheses, left_over / n_others)

    def weighted(self, likelihoods: Mapping[str, float], otherwise: float) -> "Belief":
        """Apply Bayes' rule, with the likelihood ``otherwise`` for every value not given."""
        spellings = {value.lower(): value for value in self.listed}
        listed = {value: chance * otherwise for value, chance in self.listed.items()}
        for value, likelihood in likelihoods.items():
            known = spellings.setdefault(value.lower(), value)
            listed[known] = self.listed.get(known, self.unlisted) * likelihood
        unlisted = self.unlisted * otherwise
        n_unlisted = max(0, self.n_unlisted + len(self.listed) - len(listed))
        total = sum(listed.values()) + n_unlisted * unlisted
        listed = {value: weight / total for value, weight in listed.items()}
        return Belief(listed, unlisted / total, n_unlisted)


def _nats(chance: float) -> float:
    return -chance * math.log(chance) if chance > 0 else 0.0
