"""Finding the known word that a typed one stands for, despite its ending or a typo."""

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from dialog_gym.text.reading import lexicon

# A word of this many letters may have one typo, and of that many, two.
ONE_TYPO, TWO_TYPOS = 4, 8
# The dictionary gives this count to the words that it has never seen in use.
UNSEEN = 50
VALUE_ENDINGS = ("s", "es", "ly", "ern", "ed")
ALL_ENDINGS = (*VALUE_ENDINGS, "ing")
# The dictionary lacks some of these, such as "wifi".
LISTED_WORDS = frozenset(word for group in lexicon.SYNONYMS for word in group)
REMEMBERED_WORDS = 4096


@cache
def english_words() -> frozenset[str]:
    """Return the words of an English dictionary, which is loaded on the first call."""
    counts = SpellChecker().word_frequency.dictionary
    return frozenset(word for word, count in counts.items() if count > UNSEEN)


class Speller:
    """Respells typed words as the words of one vocabulary.

    :param value_words: The words of the domain's values
    :param name_words: The words that name its slots
    :param other_words: Every other word that is understood
    """

    def __init__(self, value_words: Set[str], name_words: Set[str], other_words: Set[str]) -> None:
        self._values, self._names, self._others = value_words, name_words, other_words
        self._synonyms = {
            word: own[0]
            for group in lexicon.SYNONYMS
            if (own := [word for word in group if self._is_domains(word)])
            for word in group
        }
        self._by_length = defaultdict(list)
        for word in sorted(filter(str.isalpha, {*value_words, *name_words, *other_words})):
            self._by_length[len(word)].append(word)
        self.respell = lru_cache(REMEMBERED_WORDS)(self._respell)

    def _is_domains(self, word: str) -> bool:
        return word in self._values or word in self._names

    def _respell(self, word: str) -> str:
        """Return the known word that this one stands for, or the word itself."""
        if self._is_domains(word) or not word.isalpha() or word in lexicon.GRAMMAR:
            return word
        if word in self._synonyms:
            return self._synonyms[word]
        if word in self._others:
            return word
        for known, endings in (
            (self._values, VALUE_ENDINGS),
            (self._names, ALL_ENDINGS),
            (lexicon.EVERYDAY, ALL_ENDINGS),
        ):
            for form in (*stems(word, endings), f"{word}s"):
                if form in known:
                    return form
        # "Swim" may stand for "Swimming".
        gerunds = (f"{word}ing", f"{word}{word[-1]}ing", f"{word[:-1]}ing" * word.endswith("e"))
        return next((form for form in gerunds if form in self._values), None) or self._corrected(
            word
        )

    def _corrected(self, word: str) -> str:
        """Mend a typo. A real word is none: "Austria" must not become "Australia"."""
        if len(word) < ONE_TYPO:
            return word
        typos = 1 + (len(word) >= TWO_TYPOS)
        found = [
            (distance, not self._is_domains(other), other)
            for length in range(len(word) - typos, len(word) + typos + 1)
            for other, distance, _ in process.extract(
                word, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=typos
            )
            # Short words differ by their first letter too often for that to be a typo.
            if other[0] == word[0] or len(word) >= ONE_TYPO + 2
        ]
        if not found or word in english_words() or word in LISTED_WORDS:
            return word
        closest = [other for *rank, other in found if tuple(rank) == min(found)[:2]]
        is_clear = len(closest) == 1 or not self._values & set(closest)
        return closest[0] if is_clear else word


def stems(word: str, endings: tuple[str, ...] = ALL_ENDINGS) -> Iterator[str]:
    """Yield what a word may be without its ending: "leaving" may be "leav" or "leave"."""
    for ending in endings:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 2:
            yield stem
            if ending in ("ed", "ing"):
                yield f"{stem}e"
                if stem[-1] == stem[-2]:
                    yield stem[:-1]
    if word.endswith("ies"):
        yield f"{word[:-3]}y"
