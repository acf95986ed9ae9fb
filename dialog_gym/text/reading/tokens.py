"""Text as plain words, so that "Twenty-one" meets "21" and "don't" meets "do not"."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from dialog_gym.text.reading.lexicon import SPELLINGS, word_set

CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "₹": "rupees"}
PAUSES = frozenset(".,;!?()\n")
TOKEN = re.compile(
    r"(?P<half>(?<![^\W\d])[ap]\.m\b\.?)"
    r"|(?P<date>\d{4}-\d\d?-\d\d?(?!\d)|\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)(?!\d)|\d\d?/\d\d?(?!\d))"
    r"|(?P<sign>[$£€¥₹] ?)?"
    r"(?P<number>\d\d?[:h]\d\d(?::\d\d)?(?!\d)|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?)"
    r"(?:(?P<ordinal>st|nd|rd|th)\b|(?P<late_sign> ?[$£€¥₹](?! ?\d)))?"
    r"|[^\W_]+(?:'[^\W_]+)?|&|->|→|[<>]=?|(?<=\d)\+|\N{THUMBS UP SIGN}",
    re.IGNORECASE,
)
CONTRACTIONS = {"'d": " would", "'ll": " will", "'re": " are", "'ve": " have"}
NEGATED_VERBS = word_set("do does did is are was would could should have has")
SUBJECTS = word_set("that what where when there it who anything")
SPELT_OUT = {
    **SPELLINGS,
    **{f"{verb}nt": f"{verb} not" for verb in NEGATED_VERBS},
    **{f"{word}s": f"{word} is" for word in SUBJECTS},
    "+": "or more",
    "\N{THUMBS UP SIGN}": "ok",
}
SPELT_NUMBER = re.compile(r"(\d{1,15})(st|nd|rd|th)?")
LONGEST_SPELT_NUMBER = 7
ORDINAL = "th"


class Token(NamedTuple):
    """A word in its plain form.

    :param gap: The spaces and punctuation before it
    :param typed: The word as it was typed. It is empty for the second half of a contraction.
    """

    word: str
    gap: str = ""
    typed: str = ""

    @property
    def is_ordinal(self) -> bool:
        """Whether this is a number such as "3rd" or "third". Its plain form always ends in "th"."""
        return self.word.endswith(ORDINAL) and self.word[0].isdecimal()

    @property
    def follows_pause(self) -> bool:
        return self.gap != " " and (not PAUSES.isdisjoint(self.gap) or " - " in self.gap)


def tokenize(text: str) -> list[Token]:
    """Return the words of a text. The last token is empty, and holds the closing punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    tokens, end = [], 0
    for match in TOKEN.finditer(text):
        gap, end, typed = text[end : match.start()], match.end(), match[0]
        if number := match["number"]:
            word = _plain_number(number) + ORDINAL * bool(match["ordinal"])
            tokens.append(Token(word, gap, typed))
            if sign := match["sign"] or match["late_sign"]:
                tokens.append(Token(CURRENCIES[sign.strip()]))
            continue
        first, *others = (typed if match["date"] else _plain_words(typed)).split() or [typed]
        tokens += [Token(first, gap, typed), *map(Token, others)]
    return [*_with_digits(tokens), Token("", text[end:])]


def words_of(text: str) -> list[str]:
    return [token.word for token in tokenize(text)[:-1]]


def key_of(words: Iterable[str]) -> str:
    """Run words together, so that spaces and hyphens don't count, unless between digits."""
    key = ""
    for word in words:
        key += f" {word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key


def typed_text(tokens: Iterable[Token]) -> str:
    """Return a run of tokens as it was typed."""
    return "".join(token.gap * bool(at) + token.typed for at, token in enumerate(tokens))


def _plain_words(typed: str) -> str:
    word = typed.casefold().replace(".", "")
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word)
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if "'" in word:
        stem, mark, ending = word.partition("'")
        word = stem + CONTRACTIONS.get(mark + ending, ending)
    return SPELT_OUT.get(word, word)


def _plain_number(digits: str) -> str:
    if re.fullmatch(r"\d+,\d\d?", digits):
        return digits.replace(",", ".").removesuffix(".00")
    return digits.lower().replace("h", ":").replace(",", "").removesuffix(".00")


def _with_digits(tokens: list[Token]) -> list[Token]:
    """Replace each number that is spelt in words by one token of digits."""
    result, start = [], 0
    while start < len(tokens):
        token, end = tokens[start], start + 1
        if token.word.isalpha() and _spelt_number(token.word):
            # The longest run that makes one number: "twenty one" does, but "seven thirty" doesn't.
            for stop in range(start + 1, min(start + LONGEST_SPELT_NUMBER, len(tokens)) + 1):
                run = tokens[start:stop]
                if stop > start + 1 and (run[-1].follows_pause or not run[-1].word.isalpha()):
                    break
                if number := _spelt_number(" ".join(each.word for each in run)):
                    token, end = Token(number, run[0].gap, typed_text(run)), stop
        result.append(token)
        start = end
    return result


@lru_cache(4096)
def _spelt_number(words: str) -> str | None:
    number = SPELT_NUMBER.fullmatch(alpha2digit(words, "en", threshold=0))
    return number[1] + ORDINAL * bool(number[2]) if number else None
