"""The English that every domain shares, as ``english.toml`` gives it."""

import tomllib
from enum import Enum, IntEnum, auto
from importlib.resources import files
from typing import NamedTuple


class Cue(IntEnum):
    """What a stretch of words is, or what it signals."""

    # What the domain makes of them.
    VALUE = auto()
    NAME = auto()  # names a slot
    ASKS = auto()  # asks for a slot by itself, as "how much" does
    THING = auto()  # names what is being booked
    WORD = auto()  # an everyday word that signals nothing
    UNKNOWN = auto()
    # What is done with the slots and values nearby.
    QUESTION = auto()
    REMINDER = auto()  # repeats an earlier request
    WANT = auto()
    ANY = auto()
    UNSURE = auto()
    NEEDLESS = auto()
    DROP = auto()  # takes a wish back, or the whole booking if no wish is named
    NOT = auto()  # rules out a value anywhere later in its clause
    WITHOUT = auto()  # rules out the very next value
    BAD = auto()  # rules out the value before it
    BUSY = auto()  # rules out the dates and times in its clause
    NONE_FOUND = auto()
    OTHER = auto()
    CHANGE = auto()
    CORRECTION = auto()
    ASIDE = auto()  # shows that a clause tells a story
    CHAT = auto()  # shows that a clause is small talk
    # Wider wishes.
    BELOW = auto()
    AT_MOST = auto()
    ABOVE = auto()
    AT_LEAST = auto()
    BEFORE = auto()
    BY = auto()
    AFTER = auto()
    SINCE = auto()
    AROUND = auto()
    BETWEEN = auto()
    OR_LESS = auto()
    OR_MORE = auto()
    OR_SO = auto()
    DAY_PART = auto()
    DEGREE = auto()  # an adjective such as "cheap", "later" or "biggest"
    VAGUE_DATE = auto()  # needs a calendar, as "next week" does
    # The course of the dialog.
    BOOK = auto()
    BOOK_IT = auto()
    YES = auto()
    PRAISE = auto()  # a yes only if nothing else is said
    NO = auto()
    DONE = auto()
    THANKS = auto()
    BYE = auto()
    HELLO = auto()
    AGAIN = auto()
    CHECK = auto()
    UNDECIDED = auto()
    WELCOME = auto()
    WITHDRAW = auto()
    CANCEL = auto()
    OLD = auto()  # speaks of an earlier booking
    RESTART = auto()
    WAIT = auto()
    HELP = auto()
    SEVERAL = auto()


class Form(Enum):
    """The form of an adjective."""

    PLAIN = 0
    COMPARATIVE = 1
    SUPERLATIVE = 2


class Degree(NamedTuple):
    """An adjective's meaning. "Cheaper" is of the dimension "price", with the grade -1 for low."""

    dimension: str
    grade: int
    form: Form


class DayPart(NamedTuple):
    """A part of the day, in minutes since midnight."""

    start: int
    stop: int
    likeliest_start: int


class End(NamedTuple):
    """How one end of a journey or a stay is spoken of."""

    names: frozenset[str]
    words: list[str]
    leads: frozenset[str]


def phrases(text: str) -> list[str]:
    """Split a list that has commas between its phrases."""
    return [" ".join(phrase.split()) for phrase in text.split(",") if phrase.strip()]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.replace(",", " ").split())


def _minutes(clock: str) -> int:
    hours, minutes = clock.split(":")
    return 60 * int(hours) + int(minutes)


_ENGLISH = tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8"))
_WORDS = _ENGLISH["words"]

CUES = {Cue[name.upper()]: phrases(text) for name, text in _ENGLISH["cues"].items()}
DAY_PARTS = {
    phrase: DayPart(*map(_minutes, clocks))
    for text, clocks in _ENGLISH["day_parts"].items()
    for phrase in phrases(text)
}
DIMENSIONS = {name: word_set(table["names"]) for name, table in _ENGLISH["degrees"].items()}
DEGREES = {
    phrase: Degree(dimension, grade, form)
    for dimension, table in _ENGLISH["degrees"].items()
    for grade, forms in ((-1, table["low"]), (0, [table.get("middle", "")]), (1, table["high"]))
    for form, text in zip(Form, forms, strict=False)
    for phrase in phrases(text)
}
RELATED = {
    word: phrases(text) for names, text in _ENGLISH["related"].items() for word in phrases(names)
}
START, FINISH = (
    End(word_set(end["names"]), phrases(end["words"]), word_set(end["leads"]))
    for end in _ENGLISH["ends"].values()
)
SPELLINGS = {word: plain for plain, text in _ENGLISH["spellings"].items() for word in phrases(text)}
SYNONYMS = [phrases(group) for group in _WORDS["synonyms"]]
PARTY_NAMES = word_set(_WORDS["party_names"])
CAPACITY_NAMES = word_set(_WORDS["capacity_names"])
STAY_NAMES = word_set(_WORDS["stay_names"])
COMPANIONS = word_set(_WORDS["companions"])
EVERYBODY = word_set(_WORDS["everybody"])
PEOPLE = word_set(_WORDS["people"]) | COMPANIONS | EVERYBODY
ADMISSIONS = word_set(_WORDS["admissions"])
ROLES = word_set(_WORDS["roles"])
COMPLAINTS = word_set(_WORDS["complaints"])
GRAMMAR = word_set(_WORDS["grammar"])
EVERYDAY = word_set(_WORDS["everyday"]) | GRAMMAR | PEOPLE | ADMISSIONS

QUESTION_WORDS = word_set("what which where when how who")
AUXILIARIES = word_set("am is are was do does did have has got can could will would")
CONJUNCTIONS = word_set("and but so also then plus because if though although unless however")
PREPOSITIONS = word_set("at for from to into in on near with of")
# Words of grammar that are names too.
FIRST_NAMES = word_set("will may")
ARTICLES = word_set("a an the some")
POSSESSIVES = word_set("my our his her")
INTENSIFIERS = word_set("very really quite too so that just only even")
TRUTH_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
