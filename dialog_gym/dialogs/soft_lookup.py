"""KB-InfoBot's soft lookup (Dhingra et al., 2017): from beliefs to a distribution over rows."""

import math
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from dialog_gym.acts import DONTCARE
from dialog_gym.dialogs.beliefs import Belief
from dialog_gym.domains.database import Database

GAP = 0
TINY = 1e-300


class SoftLookup:
    """The probability that each row of a table is the one that the user wants.

    For a slot in which M of the N rows have no value and n(v) rows have the value v, a row weighs
    1/N if it has no value, and p(v) (1 - M/N) / n(v) otherwise. The chance of "I do not care"
    counts for all rows alike. A row's probability is proportional to the product of its weights.

    :param beliefs: A belief for each slot that selects rows. Any other slot favours no row.
    :ivar probabilities: One for each row. They are all 0 if the beliefs rule out every row.
    """

    def __init__(self, database: Database, beliefs: Mapping[str, Belief]) -> None:
        self._database, self._beliefs = database, beliefs
        self._columns = {slot: _coded(database, slot) for slot in beliefs}
        self._weights = {slot: self._weights_by_code(slot) for slot in beliefs}
        weights = np.ones(len(database))
        for slot, by_code in self._weights.items():
            # Only the ratios matter, and a product of many small weights would round to zero.
            weights *= (by_code / by_code.max()).take(self._columns[slot].codes)
        self._total = weights.sum().item()
        self.probabilities = weights / (self._total or 1)

    @property
    def entropy(self) -> float:
        """The entropy over the rows as a share of the highest that it can be, so from 0 to 1."""
        chances = self.probabilities
        nats = -float(chances @ np.log(chances + TINY))
        return min(1.0, abs(nats) / math.log(max(2, len(chances))))

    def revised(self, slot: str) -> Mapping[str, float]:
        """Return the probability of each of a belief's listed values, in the light of the table.

        A value gains if the rows that have it also fit the other beliefs. If no row fits, or the
        slot took no part, the table has nothing to add, and the result is empty.
        """
        if slot not in self._beliefs or not self._total:
            return {}
        column, weights = self._columns[slot], self._weights[slot]
        totals = np.bincount(column.codes, self.probabilities, len(weights))
        # Dividing this slot's weights out leaves how well the rows fit the other slots.
        fits = totals / np.maximum(weights, TINY)
        # A row with a gap would do for any value, and any row for a user who doesn't care.
        n_rows, chances = len(self._database), {}
        for value, chance in self._beliefs[slot].listed.items():
            fit = fits.item(GAP) / n_rows
            if value == DONTCARE:
                fit = fits.sum().item() / n_rows
            elif code := self._code(slot, value):
                fit += fits.item(code) * column.shares.item(code)
            chances[value] = min(1.0, chance * fit)
        return chances

    def _weights_by_code(self, slot: str) -> np.ndarray:
        column, belief = self._columns[slot], self._beliefs[slot]
        weights = column.shares * belief.unlisted
        for value, chance in belief.listed.items():
            if value != DONTCARE and (code := self._code(slot, value)):
                weights[code] = column.shares.item(code) * chance
        weights += belief.listed.get(DONTCARE, 0.0) / len(self._database)
        weights[GAP] = 1 / len(self._database)
        return weights

    def _code(self, slot: str, value: str) -> int | None:
        codes, scale = self._columns[slot].values, self._database.scales.get(slot)
        if scale and value.lower() not in codes:
            value = scale.find(value) or value
        return codes.get(value.lower())


class _CodedColumn:
    """A slot's cells as codes, with the factor (1 - M/N) / n(v) for each code as ``shares``."""

    def __init__(self, database: Database, slot: str) -> None:
        column = database.column(slot)
        self.values, self.codes = column.values, column.value_codes.astype(np.intp)
        counts = np.bincount(self.codes)
        self.shares = (1 - counts[GAP] / len(database)) / np.maximum(counts, 1)


_COLUMNS: WeakKeyDictionary[Database, dict[str, _CodedColumn]] = WeakKeyDictionary()


def _coded(database: Database, slot: str) -> _CodedColumn:
    columns = _COLUMNS.setdefault(database, {})
    if slot not in columns:
        columns[slot] = _CodedColumn(database, slot)
    return columns[slot]
