"""Times of day, on the 12-hour and the 24-hour clock."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import time

from dialog_gym.common.spelling import fold
from dialog_gym.domains.notations.base import Notation, words_of

CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.0+)?)?)?"
    r" ?(?:(?P<half>[ap])\.?m)?"
)
NAMED_TIMES = {"noon": time(12), "midday": time(12), "midnight": time(0)}
TIME_WORDS = frozenset(["time", "starttime", "start", "starts", "departs", "departure", "arrival"])
DURATION_WORDS = frozenset(["duration", "length", "runtime", "ratio"])


@dataclass(frozen=True)
class TimeNotation(Notation):
    """Times such as ``6:30pm``, ``18:30`` and ``18:30:00``.

    :param is_24_hour: Whether ``6:30`` is in the morning. Among times with "am" and "pm" it could
        be either, so it isn't read.
    :param allows_dot: Whether ``18.30`` is a time rather than a number
    """

    is_24_hour: bool = True
    allows_dot: bool = False
    kind = "time"

    @classmethod
    def of_column(cls, heading: str, values: Collection[str]) -> "TimeNotation | None":
        """Return the notation that a column has if it holds times."""
        words = words_of(heading)
        if not DURATION_WORDS.isdisjoint(words):
            return None
        clocks = [clock for value in values if (clock := CLOCK.fullmatch(fold(value)))]
        bare_hours = [clock["hour"] for clock in clocks if not clock["half"]]
        is_24_hour = len(bare_hours) == len(clocks) or any(
            hour.startswith("0") or int(hour) > 12 for hour in bare_hours
        )
        return cls(is_24_hour, allows_dot=not TIME_WORDS.isdisjoint(words))

    def read(self, text: str) -> time | None:
        text = fold(text)
        if not (clock := CLOCK.fullmatch(text)):
            return NAMED_TIMES.get(text)
        hour = int(clock["hour"])
        if clock["half"]:
            if not 1 <= hour <= 12:
                return None
            hour = hour % 12 + (12 if clock["half"] == "p" else 0)
        else:
            has_minutes = clock["mark"] and (clock["mark"] != "." or self.allows_dot)
            if not has_minutes or hour > 23 or (1 <= hour <= 11 and not self.is_24_hour):
                return None
        return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))

    def write(self, meaning: time) -> str:
        seconds = f":{meaning.second:02}" if meaning.second else ""
        if self.is_24_hour:
            return f"{meaning:%H:%M}{seconds}"
        half = "am" if meaning.hour < 12 else "pm"
        return f"{meaning.hour % 12 or 12}:{meaning.minute:02}{seconds}{half}"

    def is_natural(self, text: str) -> bool:
        return text.count(":") < 2
