"""Text as plain words, so that "7 PM" meets "19:00" and "the 3rd of May" meets "May 3"."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple


class Token(NamedTuple):
    """A word in its plain form.

    :param gap: The spaces and punctuation before it
    :param times: The times of day that it may stand for, the likelier first
    """

    word: str
    gap: str = ""
    times: tuple[str, ...] = ()
    is_ordinal: bool = False


def _words(text: str) -> list[str]:
    return text.split()


NUMBERS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
MONTHS = _words(
    "january february march april may june july august september october november december"
)
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
MINUTES = frozenset(f"{minutes:02}" for minutes in range(0, 60, 5))
MINUTES_PAST = {"5": "05", "10": "10", "quarter": "15", "20": "20", "half": "30"}
CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
SAME_AS = {
    **{word: str(number) for number, word in enumerate(NUMBERS) if word != "one"},
    **{"thirty": "30", "forty": "40", "fifty": "50", "st": "street", "rd": "road"},
    **{name[:3]: name for name in MONTHS + WEEKDAYS},
    **{f"{verb}nt": f"{verb} not" for verb in _words("do does did is are was would could have")},
    **{f"{word}s": f"{word} is" for word in _words("that what where when there it who")},
    **{"tues": "tuesday", "thur": "thursday", "thurs": "thursday", "sept": "september"},
    **{"cant": "can not", "cannot": "can not", "im": "i am", "anytime": "any time"},
    **{"dollar": "dollars", "bucks": "dollars", "quid": "pounds", "euro": "euros"},
    **{"theatre": "theater", "theatres": "theaters", "centre": "center", "&": "and"},
    **{"noon": "12 pm", "midday": "12 pm", "tmrw": "tomorrow", "u": "you", "pls": "please"},
}
WORD = re.compile(
    r"(?P<half>(?<![a-z])[ap](?:\.m\b\.?|m\b))"
    r"|(?P<sign>[$£€]?)(?P<number>\d+(?:[:.]\d\d?)?)"
    r"(?:(?P<ordinal>st|nd|rd|th)\b|(?=[ap]\.?m\b)|(?![^\W_]))"
    r"|[^\W_]+(?:'[^\W_]+)?|&"
)
CLOCK = re.compile(r"([01]?[0-9]|2[0-3])(?:[:.]([0-5][0-9]))?")


def tokenize(text: str) -> list[Token]:
    """The words of a text. The last token is empty, and holds the closing punctuation."""
    text, tokens, end = _fold(text), [], 0
    for match in WORD.finditer(text):
        gap, end = text[end : match.start()], match.end()
        if match["ordinal"]:
            tokens.append(Token(match["number"], gap, is_ordinal=True))
            continue
        if match["number"]:
            _append(tokens, _number(match["number"], match["sign"], gap))
            if match["sign"]:
                tokens.append(Token(CURRENCIES[match["sign"]]))
            continue
        word = match[0].replace(".", "").replace("'d", " would").replace("'", "")
        for part in SAME_AS.get(word, word).split():
            _append(tokens, _number(part, "", gap) if part.isdigit() else Token(part, gap))
            gap = " "
    return [*tokens, Token("", text[end:])]


def words_of(text: str) -> list[str]:
    return [token.word for token in tokenize(text)[:-1]]


def key_of(words: Iterable[str]) -> str:
    """Words run together, so that spaces and hyphens don't count, unless between digits."""
    key = ""
    for word in words:
        key += f" {word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return "".join(char for char in letters if not unicodedata.combining(char)).casefold()


def _number(digits: str, sign: str, gap: str) -> Token:
    clock = None if sign else CLOCK.fullmatch(digits)
    if not clock:
        return Token(digits.removesuffix(".00"), gap)
    hour, minutes = int(clock[1]), clock[2] or "00"
    hours = (hour + 12, hour) if hour < 12 and not digits.startswith("0") else (hour,)
    word = f"{hour}:{minutes}" if ":" in digits else digits.removesuffix(".00")
    return Token(word, gap, tuple(f"{hour}:{minutes}" for hour in hours))


def _append(tokens: list[Token], token: Token) -> None:
    """Add a token, joining it to those before it where they make a time or a date."""
    earlier, last = [Token(""), Token(""), *tokens[-2:]][-2:]
    word = token.word
    if word == "one" and last.word in ("at", "past"):
        token = token._replace(times=_number("1", "", "").times)
    if last.word == "one" and word in ("am", "pm", "oclock", "30"):
        last = _number("1", "", last.gap)

    if word in ("am", "pm") and last.times:
        hour, minutes = last.times[0].split(":")
        tokens[-1] = Token(f"{int(hour) % 12 + 12 * (word == 'pm')}:{minutes}", last.gap)
    elif word == "oclock" and last.times:
        tokens[-1] = Token(last.times[-1], last.gap, last.times)
    elif word in MINUTES and token.gap == " " and _is_hour(last) and earlier.word not in MONTHS:
        tokens[-1] = _number(f"{last.word}:{word}", "", last.gap)
    elif last.word == "past" and _is_hour(token) and earlier.word in MINUTES_PAST:
        tokens[-2:] = [_number(f"{word}:{MINUTES_PAST[earlier.word]}", "", earlier.gap)]
    elif word in MONTHS and last.word == "of" and earlier.word.isdigit():
        tokens[-2:] = Token(word, earlier.gap), Token(earlier.word, " ")
    else:
        tokens.append(token)


def _is_hour(token: Token) -> bool:
    return bool(token.times) and token.word.isdigit() and int(token.word) <= 12
