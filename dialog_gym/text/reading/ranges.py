"""The values that meet a quantity, as in "7pm", "under 100" or "between the 6th and the 9th"."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from heapq import nsmallest
from typing import NamedTuple

from dialog_gym.text.reading.lexicon import Cue, DayPart
from dialog_gym.text.reading.measures import Measure
from dialog_gym.text.reading.quantities import DAY, NOON, Day, Quantity
from dialog_gym.text.reading.spotting import NOTHING, Mark
from dialog_gym.text.reading.tokens import CURRENCIES

Comparison = Callable[[float, float], bool]

COMPARISONS: dict[Cue, Comparison] = {
    **dict.fromkeys((Cue.BELOW, Cue.BEFORE), operator.lt),
    **dict.fromkeys((Cue.AT_MOST, Cue.BY, Cue.OR_LESS), operator.le),
    **dict.fromkeys((Cue.ABOVE, Cue.AFTER), operator.gt),
    **dict.fromkeys((Cue.AT_LEAST, Cue.SINCE, Cue.OR_MORE), operator.ge),
}
# "After March" and "by March" count from the end of March, and the other bounds from its start.
FROM_THE_END = [cue for cue, holds in COMPARISONS.items() if holds in (operator.gt, operator.le)]
ROUGHLY = (Cue.AROUND, Cue.OR_SO)
BOUNDS = (*COMPARISONS, *ROUGHLY)
TEMPORAL_BOUNDS = (Cue.BEFORE, Cue.BY, Cue.AFTER, Cue.SINCE)
TRAILING_BOUNDS = (Cue.OR_LESS, Cue.OR_MORE, Cue.OR_SO)
# How far "around" reaches: in minutes, in days, and as a share of a number.
NEAR_MINUTES, NEAR_DAYS, NEAR_SHARE = 30, 1, 0.15
# Where a table has both readings of an hour, one before this is taken to be in the afternoon.
EARLIEST_MORNING = 8 * 60
LATE_EVENING = 20 * 60
SUGGESTIONS = 4
MONTH = 31


class Match(NamedTuple):
    """The values that meet a wish, and the likeliest of them, or the nearest if none do."""

    values: Sequence[str]
    likeliest: Sequence[str] = ()


def bound_of(mark: Mark) -> Mark:
    """Return the words, such as "under" or "or less", that make a quantity a bound."""
    if not mark.quantity or mark.until:
        return NOTHING
    before = mark.before(("the", "a", "of", "is", "be", Cue.NAME))
    if before.cue in ROUGHLY and before.before().cue in COMPARISONS:
        before = before.before()
    if before.cue in BOUNDS and before.cue not in TRAILING_BOUNDS:
        return before
    after = mark.after((Cue.NAME, "a night", "per night", "a day", "per day", "people"))
    is_limit = after.cue in (Cue.AT_MOST, Cue.AT_LEAST) and not after.after().quantity
    if is_limit or after.cue in TRAILING_BOUNDS:
        return after
    # "I have a wedding on the 6th, so before then."
    later = mark.next
    while later and not later.quantity:
        if later.cue in TEMPORAL_BOUNDS and later.after().word in ("then", "that"):
            return later
        later = later.next
    return NOTHING


def can_read(measure: Measure, mark: Mark) -> bool:
    """Whether a mark's quantity is of a kind that a slot holds."""
    ends = [end for end in (mark.quantity, mark.until) if end]
    if measure.numbers:
        units = {end.unit for end in ends} - {"", measure.unit}
        is_money = measure.dimension == "price" and units <= {*CURRENCIES.values()}
        return all(end.number is not None for end in ends) and (is_money or not units)
    return _are_times(measure, ends) or (bool(measure.days) and all(end.days for end in ends))


def is_in_span(measure: Measure, mark: Mark) -> bool:
    """Whether a mark's quantity lies between a slot's lowest and highest values."""
    ends = [end for end in (mark.quantity, mark.until) if end]
    if measure.numbers:
        low, high = measure.number_span
        return any(end.number is not None and low <= end.number <= high for end in ends)
    if measure.times:
        return any(not _distance(time, measure) for end in ends for time in end.times)
    return False


def match(measure: Measure, mark: Mark, bound: Cue | None, part: DayPart | None) -> Match:
    """Return the values that meet a mark's quantity.

    :param part: A part of the day that was named too, which tells am from pm
    """
    first, last = mark.quantity, mark.until
    assert first is not None
    if measure.numbers:
        return _match_numbers(measure.numbers, first, last, bound)
    is_day = first.is_ordinal or mark.before().word == "the"
    if _are_times(measure, [first, last or first]) and not (is_day and measure.days):
        return _match_times(measure, first, last, bound, part)
    return _match_days(measure, first, last, bound)


def match_day_part(measure: Measure, part: DayPart, bound: Cue) -> Match:
    """Return the values in a part of the day, or those before or after it."""
    if bound in (Cue.BEFORE, Cue.BY):
        start = part.start or part.stop
        return _compare(measure.times, max(start, min(part.likeliest_start, NOON)), bound, 0)
    if bound is Cue.AFTER:
        return _compare(measure.times, min(part.stop, LATE_EVENING), Cue.SINCE, 0)
    values = [value for value, time in measure.times.items() if part.start <= time < part.stop]
    likeliest = [value for value in values if measure.times[value] >= part.likeliest_start]
    if not values:
        return Match(values, _nearest(measure.times, (part.start + part.stop) / 2))
    return Match(values, likeliest if len(likeliest) < len(values) else ())


def with_shared_month(first: Quantity, last: Quantity) -> tuple[Day, Day]:
    """Return the ends of a range of dates, of which one may lack the month."""
    start, end = first.days[0], last.days[-1]
    if start.day and end.day and start.day <= end.day:
        month = start.month or end.month
        return start._replace(month=month), end._replace(month=end.month or month)
    return start, end


def days_between(start: Day, end: Day) -> int | None:
    """Return the number of nights from one date to another, if they show it."""
    if start.day and end.day and start.month and end.month:
        with suppress(ValueError):
            year = start.year or date.today().year
            first = date(year, start.month, start.day)
            return (date(year + (end.month < start.month), end.month, end.day) - first).days
    elif start.day and end.day:
        return end.day - start.day
    elif start.weekday is not None and end.weekday is not None:
        return (end.weekday - start.weekday) % 7
    return None


def _are_times(measure: Measure, ends: Sequence[Quantity]) -> bool:
    return bool(measure.times) and all(end.times for end in ends)


def _compare(keys: Mapping[str, float], pivot: float, bound: Cue | None, reach: float) -> Match:
    """Match values against one number, of which ``reach`` either way counts as "around"."""
    if bound in ROUGHLY:
        values = [value for value, key in keys.items() if abs(key - pivot) <= reach]
        return Match(values, _nearest(keys, pivot, 1 if values else SUGGESTIONS))
    holds = COMPARISONS[bound] if bound else operator.eq
    values = [value for value, key in keys.items() if holds(key, pivot)]
    return Match(values, () if values else _nearest(keys, pivot))


def _within(keys: Mapping[str, float], low: float, high: float) -> Match:
    values = [value for value, key in keys.items() if low <= key <= high]
    return Match(values, () if values else _nearest(keys, (low + high) / 2))


def _nearest(keys: Mapping[str, float], pivot: float, count: int = SUGGESTIONS) -> list[str]:
    return nsmallest(count, keys, key=lambda value: abs(keys[value] - pivot))


def _match_numbers(
    numbers: Mapping[str, float], first: Quantity, last: Quantity | None, bound: Cue | None
) -> Match:
    number = first.number or 0
    if last:
        return _within(numbers, *sorted((number, last.number or 0)))
    return _compare(numbers, number, bound, NEAR_SHARE * number)


def _distance(time: int, measure: Measure) -> int:
    low, high = measure.time_span
    return max(low - time, time - high, 0)


def _readings(quantity: Quantity, measure: Measure, part: DayPart | None) -> list[int]:
    """Return the times that "7" may be in this table, the likelier first."""
    times = quantity.times
    if part and len(times) > 1:
        return [times[part.start >= NOON - 30 and times[0] < part.start]]
    best = min(_distance(time, measure) for time in times)
    fitting = [time for time in times if _distance(time, measure) == best]
    return fitting[::-1] if fitting[0] < EARLIEST_MORNING else fitting


def _match_times(
    measure: Measure,
    first: Quantity,
    last: Quantity | None,
    bound: Cue | None,
    part: DayPart | None,
) -> Match:
    times, readings = measure.times, _readings(first, measure, part)
    if last:
        if len(last.times) == 1:  # In "6 to 8pm", the end shows which 6 is meant.
            readings = [min(first.times, key=lambda time: (last.times[0] - time) % DAY)]
        length = min((time - readings[0]) % DAY for time in last.times)
        return _within(times, readings[0], readings[0] + length)
    if bound in COMPARISONS and readings == [0]:
        readings = [DAY]  # "Before midnight".
    likelier, *others = (_compare(times, time, bound, NEAR_MINUTES) for time in readings)
    if not others:
        return likelier
    if bound in COMPARISONS:
        # A value that meets both readings can't be wrong.
        both = sorted({*likelier.values} & {*others[0].values}, key=times.__getitem__)
        return likelier._replace(likeliest=both) if both else likelier
    if not likelier.values or not others[0].values:
        return others[0] if others[0].values else likelier
    return Match([*likelier.values, *others[0].values], likelier.likeliest or likelier.values)


def _is_same_day(said: Day, day: Day) -> bool:
    """Whether a value's date is the one that was said, as far as both are given."""
    shared = [(a, b) for a, b in zip(said, day, strict=True) if a is not None and b is not None]
    return bool(shared) and all(a == b for a, b in shared)


def _match_days(
    measure: Measure, first: Quantity, last: Quantity | None, bound: Cue | None
) -> Match:
    if last:
        start, end = with_shared_month(first, last)
        since, until = (
            _compare_days(measure, *each) for each in ((start, Cue.SINCE), (end, Cue.BY))
        )
        wraps = not start.day and (start.weekday or 0) > (end.weekday or 0)
        combine = set.union if wraps else set.intersection
        inside = combine(set(since.values), until.values)
        return Match([value for value in measure.days if value in inside])
    if bound:
        return _compare_days(measure, first.days[-1 if bound in FROM_THE_END else 0], bound)
    days = measure.days
    values = [
        value for value in days if any(_is_same_day(said, days[value]) for said in first.days)
    ]
    if first.days[0].day:
        # "Friday March 14" is that date, and not any Friday, unless the table has weekdays alone.
        is_dated = any(day.day for day in days.values())
        values = [value for value in values if days[value].day or not is_dated]
    return Match(values, () if values else _compare_days(measure, first.days[0], None).likeliest)


def _compare_days(measure: Measure, said: Day, bound: Cue | None) -> Match:
    days = measure.days
    if not (said.day or said.month):
        field = "ahead" if said.weekday is None else "weekday"
        keys = {v: key for v, day in days.items() if (key := getattr(day, field)) is not None}
        return _compare(keys, getattr(said, field), bound, NEAR_DAYS)
    number = said.day or (MONTH if bound in FROM_THE_END else 1)

    def days_after(value: str) -> int:
        day = days[value]
        months = (said.month or day.month or 0) - (day.month or 0)
        months = (
            months + 12 * (said.year - day.year)
            if said.year and day.year
            else (months + 6) % 12 - 6
        )
        return MONTH * months + number - (day.day or 0)

    keys = {value: measure.order[value] // 1 for value, day in days.items() if day.day}
    if not keys:
        return Match([])
    # The date that was said may be in no row, so it is placed by way of the nearest that is.
    anchor = min(keys, key=lambda value: abs(days_after(value)))
    return _compare(keys, keys[anchor] + days_after(anchor), bound, NEAR_DAYS)
