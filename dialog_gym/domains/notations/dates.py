"""Dates, with or without a year and a time of day."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dateutil.parser import parserinfo

from dialog_gym.common.spelling import fold
from dialog_gym.domains.notations.base import AmbiguousColumnError, Notation, words_of
from dialog_gym.domains.notations.times import TimeNotation

# English names of months and weekdays, whatever the machine's locale.
CALENDAR = parserinfo()
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?:,?[ /-](?P<year>\d{4}|\d\d))?"
_WEEKDAY = r"(?:(?P<weekday>[a-z]{3,9})\.?,? )?"
IN_WORDS = (
    re.compile(rf"{_WEEKDAY}(?:the )?{_DAY}(?: of |[ /-])?{_MONTH}{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH}(?: the |[ -])?{_DAY}{_YEAR}"),
)
YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
YEAR_LAST = re.compile(
    rf"{_WEEKDAY}(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)"
    r"(?:(?P=mark) ?(?P<year>\d{4}|\d\d))?"
)
WITH_TIME = re.compile(r"(.{5,40}?)(?:t|,? (?:at )?)(\d\d?:\d\d.*|\d\d? ?[ap]m)")
# Programs write a plain date as its midnight in some time zone. Other zoned times stay text.
ZONED_MIDNIGHT = re.compile(r"00:00:00(\.0+)?(z|[-+]\d\d:?\d\d)")
# pandas writes a date to JSON as the milliseconds since 1970.
MILLISECONDS = re.compile(r"[1-3]\d{8}0000")
DATE_WORDS = frozenset(["date", "day", "datum", "checkin", "checkout", "arrival", "departure"])
# Spreadsheets count days from here, and show the count when a cell loses its format.
SPREADSHEET_EPOCH = date(1899, 12, 30)
SERIAL_NUMBER = re.compile(r"[3-6]\d{4}")
RUN_TOGETHER = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
# The calendar repeats after 28 years. The first of these years has a 29 February.
STAND_IN_YEARS = range(2024, 2052)
# Dates with no year run over New Year if this many days in the middle of the year have none.
OFF_SEASON = timedelta(240)


class DateParts(NamedTuple):
    """A date as it is written.

    :param mark: What separates the day and the month, if they are numbers that may be swapped
    """

    year: int | None
    month: int
    day: int
    weekday: int | None = None
    mark: str = ""


@dataclass(frozen=True)
class DateNotation(Notation):
    """Dates such as ``2027-01-03``, ``03.01.2027`` and ``Sunday January 3``.

    :param is_headed_date: Whether the heading says that these are dates. Only then is a form
        such as ``3/11`` or ``20270103`` read as one.
    :param day_first: Whether ``03/01/2027`` is in January
    :param season_start: A date with no year is the first such date from this one on
    :param has_years: Whether the column names years. If not, the years that are read stand in.
    """

    is_headed_date: bool = False
    day_first: bool = True
    season_start: date | None = date(STAND_IN_YEARS[0], 1, 1)
    has_years: bool = True
    kind = "date"

    @classmethod
    def of_column(
        cls, heading: str, values: Collection[str], day_first: bool | None = None
    ) -> "DateNotation":
        """Return the notation that a column has if it holds dates.

        :raises AmbiguousColumnError: If the day and the month can't be told apart
        """
        notation = cls(is_headed_date=not DATE_WORDS.isdisjoint(words_of(heading)))
        days = dict.fromkeys(_split_off_time(fold(value))[0] for value in values)
        written = {day: parts for day in days if (parts := _parts(day, notation.is_headed_date))}
        notation = replace(
            notation, day_first=_is_day_first(written) if day_first is None else day_first
        )
        with_years = [notation.read(day) for day, parts in written.items() if parts.year]
        if known := sorted(filter(None, with_years)):
            span = known[-1] - known[0]
            start = known[0] + span / 2 - timedelta(182)
            return replace(notation, season_start=start.date() if span.days < 365 else None)
        return notation._with_stand_in_year(written)

    def read(self, text: str) -> datetime | None:
        day_text, time_text = _split_off_time(fold(text))
        parts = _parts(day_text, self.is_headed_date)
        clock = TimeNotation().read(time_text) if time_text else time(0)
        if parts is None or clock is None:
            return None
        year, month, day, weekday, mark = parts
        if mark and (month > 12 or (day <= 12 and not self.day_first)):
            month, day = day, month
        if year is None:
            if (start := self.season_start) is None:
                return None
            year = start.year + ((month, day) < (start.month, start.day))
        try:
            moment = datetime.combine(date(year, month, day), clock)
        except ValueError:
            return None
        return moment if weekday in (None, moment.weekday()) else None

    def write(self, meaning: datetime) -> str:
        year = f" {meaning.year}" if self.has_years else ""
        clock = f" {TimeNotation().write(meaning.time())}" if meaning.time() != time(0) else ""
        return f"{meaning.day} {CALENDAR.MONTHS[meaning.month - 1][-1]}{year}{clock}"

    def is_natural(self, text: str) -> bool:
        day, clock = _split_off_time(fold(text))
        match = next(filter(None, (form.fullmatch(day) for form in IN_WORDS)), None)
        if not match or clock.count(":") > 1 or "-" in day or "/" in day:
            return False
        # "3 Jan 2027" and "03-Jan" are how spreadsheets export a date.
        month = CALENDAR.MONTHS[(CALENDAR.month(match["month"]) or 1) - 1][-1]
        return match["month"] == month.lower() or not match["year"] or bool(match["weekday"])

    def _with_stand_in_year(self, days: Iterable[str]) -> "DateNotation":
        """Choose a year in which the dates exist and fall on the weekdays that they name."""
        written = list(days)
        without_weekdays = [re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)\S* ", "", d) for d in written]
        dates = sorted(filter(None, map(self.read, without_weekdays)))
        starts = [later for earlier, later in pairwise(dates) if later - earlier > OFF_SEASON]
        month = starts[0].month if starts else 1
        # Without weekdays, it is enough that one of the years puts February in a leap year.
        years = STAND_IN_YEARS if without_weekdays != written else STAND_IN_YEARS[:4:3]
        candidates = (
            replace(self, season_start=date(year, month, 1), has_years=False) for year in years
        )
        return max(candidates, key=lambda each: sum(bool(each.read(day)) for day in written))


def _split_off_time(text: str) -> tuple[str, str]:
    if MILLISECONDS.fullmatch(text) and int(text) % 60_000 == 0:
        text = str(datetime(1970, 1, 1) + timedelta(milliseconds=int(text)))
    if match := WITH_TIME.fullmatch(text):
        return match[1], "" if ZONED_MIDNIGHT.fullmatch(match[2]) else match[2]
    return text, ""


@lru_cache(maxsize=4096)
def _parts(text: str, is_headed_date: bool) -> DateParts | None:
    """Split a date. A day and a month that may be swapped are taken with the day first."""
    if match := YEAR_FIRST.fullmatch(text):
        year = int(match[1])
        return DateParts(year, int(match[3]), int(match[4])) if 1000 < year < 3000 else None
    if match := YEAR_LAST.fullmatch(text):
        # "1.2.10" may be a version, "10-20-30" a code and "3/4" a fraction.
        is_clear = len(match["year"] or "") == 4 or (match["year"] and match["mark"] == "/")
        if is_clear or is_headed_date:
            return _named_parts(match, int(match["second"]), int(match["first"]), match["mark"])
    for form in IN_WORDS:
        if (match := form.fullmatch(text)) and (month := CALENDAR.month(match["month"])):
            return _named_parts(match, month, int(match["day"]))
    if is_headed_date and (match := RUN_TOGETHER.fullmatch(text)):
        return DateParts(int(match[1]), int(match[2]), int(match[3]))
    if is_headed_date and SERIAL_NUMBER.fullmatch(text):
        day = SPREADSHEET_EPOCH + timedelta(int(text))
        return DateParts(day.year, day.month, day.day)
    return None


def _named_parts(match: re.Match[str], month: int, day: int, mark: str = "") -> DateParts | None:
    weekday = CALENDAR.weekday(match["weekday"]) if match["weekday"] else None
    year = CALENDAR.convertyear(int(match["year"])) if match["year"] else None
    if (match["weekday"] and weekday is None) or (year is not None and not 1000 < year < 3000):
        return None
    return DateParts(year, month, day, weekday, mark)


def _is_day_first(written: dict[str, DateParts]) -> bool:
    """Tell the order of day and month from the dates that can be read in only one way."""
    swappable = {text: parts for text, parts in written.items() if parts.mark}
    orders = {p.day > 12 for p in swappable.values() if min(p.day, p.month) <= 12 < max(p[1:3])}
    if len(orders) == 1:
        return orders.pop()
    for text, parts in swappable.items():
        # Wherever dates are written with dots, the day comes first.
        is_settled = parts.mark == "." and not orders
        if parts.day != parts.month and max(parts.day, parts.month) <= 12 and not is_settled:
            raise AmbiguousColumnError(
                f"the day and the month can't be told apart in {text!r}. "
                "Set day_first = true or day_first = false in the domain file"
            )
    return True
