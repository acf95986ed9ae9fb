"""A slot's values as numbers, times, dates or grades, so that wider wishes can be resolved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import cached_property

from dialog_gym.domains.scales import Scale
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Form
from dialog_gym.text.reading.quantities import DAY, Day, quantity_at, span_unit
from dialog_gym.text.reading.tokens import CURRENCIES, Token, key_of, tokenize, words_of

GRADES = {
    key_of(words_of(phrase)): degree
    for phrase, degree in lexicon.DEGREES.items()
    if degree.form is Form.PLAIN
}
SAMPLE_SIZE = 50


@dataclass
class Measure:
    """What can be compared among one slot's values. A value may be in none of the mappings.

    :param numbers: Each value's number, in ``unit``
    :param times: Each value's minutes since midnight
    :param days: Each value's date, as far as the table gives it
    :param grades: For words such as "cheap" and "moderate", each value's rank from -1 to 1
    :param dimension: What the slot measures, such as "price", if an adjective can speak of it
    """

    numbers: dict[str, float] = field(default_factory=dict)
    times: dict[str, int] = field(default_factory=dict)
    days: dict[str, Day] = field(default_factory=dict)
    grades: dict[str, int] = field(default_factory=dict)
    unit: str = ""
    dimension: str = ""

    @cached_property
    def order(self) -> Mapping[str, float]:
        """Each value's sort key."""
        if not self.days:
            return self.numbers or self.times or self.grades
        return {
            value: _day_key(day) + self.times.get(value, 0) / DAY
            for value, day in self.days.items()
        }

    @cached_property
    def number_span(self) -> tuple[float, float]:
        return min(self.numbers.values()), max(self.numbers.values())

    @cached_property
    def time_span(self) -> tuple[int, int]:
        return min(self.times.values()), max(self.times.values())


def measure_of(
    values: Sequence[str], name: Sequence[str], scale: Scale | None, is_detail: bool
) -> Measure | None:
    """Return what can be compared among a slot's values, if anything can.

    :param name: The words of the slot's name
    :param scale: The domain's scale for the slot. Slots with none, such as one that holds
        weekdays, are read here.
    """
    if scale and scale.kind in ("amount", "number"):
        unit = CURRENCIES.get(scale.unit, scale.unit.lower())
        numbers = {value: float(key) for value, key in scale.keys.items()}
        measure = _in_common_unit(Measure(numbers, unit=unit), name)
        measure.dimension = "price" if scale.kind == "amount" else ""
    elif scale:
        measure = _on_scale(scale)
    elif _is_mostly_read(values[:: len(values) // SAMPLE_SIZE + 1], is_detail):
        measure = _in_common_unit(_read(values, is_detail), name)
    else:
        return _graded(values, name)
    if measure.days or measure.times:
        measure.dimension = "time"
    elif measure.unit in CURRENCIES.values() or measure.unit == "minute":
        measure.dimension = "duration" if measure.unit == "minute" else "price"
    measure.dimension = measure.dimension or _dimension_named(name)
    return measure


def _on_scale(scale: Scale) -> Measure:
    measure = Measure()
    for value, key in scale.keys.items():
        if isinstance(key, time):
            measure.times[value] = 60 * key.hour + key.minute
        elif isinstance(key, date):
            written = _read([value], False)
            measure.times |= written.times
            # A date with no year has a stand-in one, which says nothing true of its weekday.
            if str(key.year) in value:
                measure.days[value] = Day(key.year, key.month, key.day, key.weekday())
            else:
                weekday = written.days.get(value, Day()).weekday
                measure.days[value] = Day(None, key.month, key.day, weekday)
    if measure.days:
        measure.order = {
            value: key.toordinal() + measure.times.get(value, 0) / DAY
            for value, key in scale.keys.items()
        }
    return measure


def _is_mostly_read(sample: Sequence[str], is_detail: bool) -> bool:
    measure = _read(sample, is_detail)
    return 2 * max(len(measure.numbers), len(measure.times), len(measure.days)) > len(sample)


def _read(values: Iterable[str], counts_bare_numbers: bool) -> Measure:
    """Read the values that consist of quantities alone. Bare digits may be labels, like a zip."""
    measure = Measure()
    for value in values:
        tokens, at, found = tokenize(value), 0, []
        while at < len(tokens) - 1 and (quantity := quantity_at(tokens, at)):
            found.append(quantity[0])
            at = quantity[1] + _is_joining(tokens[quantity[1]])
        if at < len(tokens) - 1:
            continue
        for each in found:
            if each.number is None and len(each.days) == 1:
                measure.days.setdefault(value, each.days[0])
            elif each.number is None and each.times:
                measure.times.setdefault(value, each.times[0])
            elif each.number is not None and (each.unit or counts_bare_numbers):
                # The parts of "1 h 30 min" add up.
                earlier = measure.numbers.get(value, 0) if span_unit(each.unit) else 0
                measure.numbers[value], measure.unit = earlier + each.number, each.unit
    return measure


def _is_joining(token: Token) -> bool:
    return token.word in ("at", "to")


def _in_common_unit(measure: Measure, name: Sequence[str]) -> Measure:
    """Put spans of time in the unit that typed ones are in. A slot's name may give its unit."""
    units = [measure.unit] if measure.unit else name
    if measure.numbers and (span := next(filter(None, map(span_unit, units)), None)):
        measure.unit, size = span
        measure.numbers = {value: number * size for value, number in measure.numbers.items()}
    return measure


def _graded(values: Sequence[str], name: Sequence[str]) -> Measure | None:
    """Return a measure for values such as "cheap" and "expensive", or "$" and "$$$"."""
    if not values or len(values) > SAMPLE_SIZE:
        return None
    if all(set(value) <= CURRENCIES.keys() for value in values):
        grades = {value: min(len(value), 3) - 2 for value in values}
        return Measure(grades=grades, dimension="price")
    degrees = {value: GRADES[key] for value in values if (key := key_of(words_of(value))) in GRADES}
    if len(degrees) < 2 or 2 * len(degrees) <= len(values):
        return None
    grades = {value: degree.grade for value, degree in degrees.items()}
    own = max(degrees.values(), key=lambda degree: abs(degree.grade)).dimension
    return Measure(grades=grades, dimension=_dimension_named(name) or own)


def _dimension_named(name: Sequence[str]) -> str:
    named = (each for each, words in lexicon.DIMENSIONS.items() if words.intersection(name))
    return next((dimension for dimension in named if dimension != "time"), "")


def _day_key(day: Day) -> float:
    """Put today and tomorrow first, then weekdays, then dates."""
    if day.month:
        return 32 * (12 * (day.year or 0) + day.month) + (day.day or 0)
    return day.ahead or 0 if day.weekday is None else 3 + day.weekday
