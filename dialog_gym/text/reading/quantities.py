"""Numbers, times of day and dates, read from a run of tokens."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dateutil import parser as dates

from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.tokens import CURRENCIES, ORDINAL, Token

NOON, DAY = 12 * 60, 24 * 60
CALENDAR = dates.parserinfo()
MONTHS = {name.lower(): at for at, names in enumerate(CALENDAR.MONTHS, 1) for name in names}
WEEKDAYS = {name.lower(): at for at, names in enumerate(CALENDAR.WEEKDAYS) for name in names}
WEEKDAYS |= {f"{name}s": at for name, at in WEEKDAYS.items()} | {"thur": 3, "thurs": 3}
WEEK_PARTS = {"weekend": (5, 6), "weekday": (0, 1, 2, 3, 4), "midweek": (1, 2, 3)}
MONTH_PARTS = {
    **dict.fromkeys(("early", "start", "beginning"), range(1, 11)),
    **dict.fromkeys(("mid", "middle"), range(11, 21)),
    **dict.fromkeys(("late", "end"), range(21, 32)),
}
# These are words in their own right, so they name a month only with a day or after "in".
DOUBTFUL_MONTHS = lexicon.word_set("may march mar jan")
# Each unit of time, as the unit that it is compared in and how many of those it holds.
SPANS = {
    "minute": ("minute", 1),
    "min": ("minute", 1),
    "hour": ("minute", 60),
    "h": ("minute", 60),
    "night": ("day", 1),
    "day": ("day", 1),
    "week": ("day", 7),
    "fortnight": ("day", 14),
}
# Besides digits, only these words can begin a quantity.
OPENERS = {
    *(*MONTHS, *MONTH_PARTS, *WEEKDAYS, *WEEK_PARTS, *(f"{part}s" for part in WEEK_PARTS)),
    *lexicon.word_set("today tomorrow this day half quarter a an couple single"),
}
WORDS = {*OPENERS, *SPANS, *(f"{unit}s" for unit in SPANS), *CURRENCIES.values(), "oclock"}
NUMBER = re.compile(r"\d{1,15}(\.\d+)?")
CLOCK = re.compile(r"([01]?\d|2[0-3])(?:[:.]([0-5]\d)(?::\d\d)?)?|([01]\d|2[0-3])([0-5]\d)")
NUMERIC_DATE = re.compile(r"\d+([./-])\d+\1\d+|\d+/\d+")


class Day(NamedTuple):
    """As much of a date as was given.

    :param weekday: 0 for Monday
    :param ahead: 0 for "today" and 1 for "tomorrow"
    """

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    ahead: int | None = None


class Quantity(NamedTuple):
    """Everything that a run of words may stand for. "7" is a number, two times and a day.

    :param unit: A currency, or the unit of a span of time
    :param times: Minutes since midnight
    """

    number: float | None = None
    unit: str = ""
    times: tuple[int, ...] = ()
    days: tuple[Day, ...] = ()
    is_ordinal: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether this is a plain number, whose meaning only the context can give."""
        return self.number is not None and not self.unit and not self.is_ordinal


def quantity_at(tokens: Sequence[Token], start: int) -> tuple[Quantity, int] | None:
    """Return the quantity that begins at a token, and the position after it."""
    word = tokens[start].word
    if word not in OPENERS and not word[:1].isdecimal():
        return None
    run = _Run(tokens, start)
    for read in (run.date, run.time, run.number):
        if found := read():
            quantity, length = found
            return quantity, start + length
    return None


def span_unit(word: str) -> tuple[str, int] | None:
    """Return the unit in which a word such as "hours" is compared, and its size in that unit."""
    return SPANS.get(word.removesuffix("s"))


class _Run:
    """The tokens from one position on. Each reader returns a quantity with its length, if any."""

    def __init__(self, tokens: Sequence[Token], start: int) -> None:
        self.tokens, self.start = tokens, start
        self.before = tokens[start - 1].word if start else ""

    def token(self, at: int) -> Token:
        return self.tokens[min(self.start + at, len(self.tokens) - 1)]

    def word(self, at: int) -> str:
        """Return a word, or nothing if a pause cuts it off from the one before."""
        token = self.token(at)
        is_cut_off = at and token.follows_pause and self.token(at - 1).word not in MONTHS
        return "" if is_cut_off or "," in token.gap * bool(at) else token.word

    def whole(self, at: int, most: int) -> int | None:
        word = self.word(at).removesuffix(ORDINAL)
        return int(word) if word.isdecimal() and len(word) < 5 and int(word) <= most else None

    def date(self) -> tuple[Quantity, int] | None:
        word = self.word(0)
        if word in WEEKDAYS:
            skipped = 1 + (self.token(1).word == "the")
            rest = _Run(self.tokens, self.start + skipped)
            found = rest.calendar_day()
            # In "Monday first class", the ordinal is no day.
            if found and (found[0].month or rest.word(1) in lexicon.GRAMMAR | {""}):
                day = found[0]._replace(weekday=WEEKDAYS[word])
                return Quantity(days=(day,)), skipped + found[1]
            return Quantity(days=(Day(weekday=WEEKDAYS[word]),)), 1
        if weekdays := WEEK_PARTS.get(word.removesuffix("s")):
            return Quantity(days=tuple(Day(weekday=weekday) for weekday in weekdays)), 1
        if word in ("today", "tomorrow"):
            return Quantity(days=(Day(ahead=int(word == "tomorrow")),)), 1
        if word == "this" and self.word(1) in ("morning", "afternoon", "evening"):
            return Quantity(days=(Day(ahead=0),)), 1
        if (word, self.word(1), self.word(2)) == ("day", "after", "tomorrow"):
            return Quantity(days=(Day(ahead=2),)), 3
        if NUMERIC_DATE.fullmatch(word):
            return Quantity(days=_numeric_days(word)), 1
        if (found := self.calendar_day()) and found[0].month:
            return Quantity(days=(found[0],)), found[1]
        month_at = 1 + (self.word(1) == "of")
        if word in MONTH_PARTS and (month := MONTHS.get(self.word(month_at))):
            return Quantity(
                days=tuple(Day(None, month, day) for day in MONTH_PARTS[word])
            ), month_at + 1
        if word in MONTHS and (word not in DOUBTFUL_MONTHS or self.before in ("in", "of", "for")):
            return Quantity(days=(Day(month=MONTHS[word]),)), 1
        return None

    def calendar_day(self) -> tuple[Day, int] | None:
        """Read "March 14", "14th of March" or "14th", with any year."""
        if self.word(0) in MONTHS:
            at = 1 + (self.word(1) == "the")
            month, day, length = MONTHS[self.word(0)], self.whole(at, 99), at + 1
            if self.word(length) in ("am", "pm"):
                return None
        else:
            at = 1 + (self.word(1) == "of")
            day, is_ordinal = self.whole(0, 99), self.token(0).is_ordinal
            # In "for 2 January 6", the day comes after the month.
            is_taken = at == 1 and self.whole(2, 31) and not (is_ordinal or self.is_counting(2))
            if self.word(at) not in MONTHS or is_taken:
                return (Day(day=day), 1) if day and is_ordinal else None
            month, length = MONTHS[self.word(at)], at + 1
        if not day:
            return None
        if re.fullmatch(r"20[2-9]\d", year := self.token(length).word):
            return Day(int(year), month, day), length + 1
        return Day(None, month, day), length

    def is_counting(self, at: int) -> bool:
        """Whether a number goes with the word after it, as in "2 nights"."""
        word = self.word(at + 1)
        is_noun = word in lexicon.PEOPLE or word in lexicon.ADMISSIONS or bool(span_unit(word))
        return self.word(at).isdecimal() and (is_noun or word in ("am", "pm", "oclock"))

    def time(self) -> tuple[Quantity, int] | None:
        """Read a time that can be nothing else, such as "7pm", "19:00" or "half past 7"."""
        word, at, shift = self.word(0), 0, 0
        minutes = {"half": 30, "quarter": 15}.get(word) or self.whole(0, 29)
        is_to = self.word(1) == "to" and (word == "quarter" or self.before == "at")
        if minutes and minutes % 5 == 0 and (self.word(1) == "past" or is_to):
            at, shift = 2, -minutes if is_to else minutes
        elif word == "half":
            at, shift = 1, 30
        if not (times := _clock_times(self.word(at))):
            return None
        length = at + 1
        is_spelt = self.token(length).typed[:1].isalpha() or self.word(length + 1) in ("am", "pm")
        minutes = None if self.token(length).is_ordinal else self.whole(length, 59)
        if minutes and self.word(at).isdecimal() and self.token(length).gap in (" ", "-"):
            is_minutes = minutes >= 10 and (is_spelt or minutes % 15 == 0)
            if is_minutes and (is_spelt or self.token(length).gap == " "):
                shift, length = minutes, length + 1
        if (half := self.word(length)) in ("am", "pm"):
            times, length = (times[0] % NOON + NOON * (half == "pm"),), length + 1
        elif half == "oclock" or (half, self.word(length + 1)) == ("o", "clock"):
            length += 1 + (half == "o")
        elif length == 1 and ":" not in word:
            return None
        return Quantity(times=tuple((time + shift) % DAY for time in times)), length

    def number(self) -> tuple[Quantity, int] | None:
        word, length = self.word(0), 1
        if (word, self.word(1), self.word(2)) == ("half", "an", "hour"):
            return Quantity(30, "minute"), 3
        if word in ("a", "an") and self.whole(1, 1000) in (100, 1000):
            word, length = self.word(1), 2
        elif word == "couple" and self.word(1) == "of":
            word, length = "2", 1 + (self.word(2) != "us")
        elif word in ("a", "an", "single") and span_unit(self.word(1)):
            # After an amount, "a night" is its rate.
            is_length = self.before in ("", "for", "just", "only", "a", "under", "than", "stay")
            is_length |= self.token(0).follows_pause
            word = "1" if is_length else word
        if not NUMBER.fullmatch(word := word.removesuffix(ORDINAL)):
            return None
        number = float(word)
        if self.word(length) == "k":
            number, length = 1000 * number, length + 1
        unit = self.word(length)
        days = (Day(day=int(number)),) if word.isdecimal() and 1 <= number <= 31 else ()
        if self.token(0).is_ordinal:
            return Quantity(number, days=days, is_ordinal=True), 1
        if unit in CURRENCIES.values():
            return Quantity(number, unit), length + 1
        if span := span_unit(unit):
            has_half = [self.word(length + at) for at in (1, 2, 3)] == ["and", "a", "half"]
            return Quantity((number + has_half / 2) * span[1], span[0]), length + 1 + 3 * has_half
        return Quantity(number, times=_clock_times(word), days=days), length


def _clock_times(word: str) -> tuple[int, ...]:
    """Return the times that digits may stand for: "7:30" has two, and "07:30" has one."""
    if not (clock := CLOCK.fullmatch(word)):
        return ()
    hour = int(clock[1] or clock[3])
    time = 60 * hour + int(clock[2] or clock[4] or 0)
    return (time, time + NOON) if hour < 12 and word[0] != "0" and clock[1] else (time,)


def _numeric_days(word: str) -> tuple[Day, ...]:
    """Return the dates that "6/1" or "2027-01-06" may stand for."""
    has_year = len(re.findall(r"\d+", word)) == 3
    days = []
    for day_first in (False,) if word[:4].isdecimal() else (True, False):
        with suppress(ValueError, OverflowError):
            # A leap year, so that February 29 can be read.
            date = dates.parse(word if has_year else f"{word}/2028", dayfirst=day_first)
            days.append(Day(date.year if has_year else None, date.month, date.day))
    # An impossible date is still a date, and one that no table has.
    return tuple(dict.fromkeys(days)) or (Day(month=0),)
