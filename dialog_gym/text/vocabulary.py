"""Every word and phrase that means something in one domain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dialog_gym.acts import TICKET
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.phrases import VALUE, SlotPhrases, fill, slot_phrases
from dialog_gym.domains.slot_names import readable_name
from dialog_gym.text import lexicon
from dialog_gym.text.lexicon import Cue
from dialog_gym.text.tokens import key_of, words_of

# A word of this many letters may have one typo, and of that many, two.
ONE_TYPO, TWO_TYPOS = 4, 8
# Spaces typed inside a word, as in "spider man", split it into at most this many.
SPLIT_WORDS = 3


class Entry(NamedTuple):
    """A slot's value, as the domain spells it."""

    slot: str
    value: str


class Frame(NamedTuple):
    """The words that stand before and after a slot's value."""

    before: Sequence[str]
    after: Sequence[str]


class Vocabulary:
    """The indexes behind the parser. A look-up takes the same time whatever the table's size.

    :ivar slots: The slots that a user can state
    :ivar askable: The slots that a user can ask for
    :ivar only_told: Those of them that users never state
    :ivar values: For a key, the entries with that key, the table's spellings first
    :ivar containing: For a word, the entries of several words that have it
    :ivar cues: For a key, what it signals and the slots that it may mean
    :ivar everyday: The words that aren't particular to a value
    """

    def __init__(self, domain: Domain) -> None:
        constrained = [slot for goal in domain.goals for slot in goal.constraints]
        requested = [slot for goal in domain.goals for slot in goal.requests]
        self.slots = tuple(dict.fromkeys([*domain.ask, *domain.answer, *constrained, *requested]))
        self.askable = frozenset([*domain.answer, *requested])
        self.only_told = self.askable - {*domain.ask, *constrained}
        self.details = frozenset(domain.details)
        self.values: dict[str, list[Entry]] = {}
        self.containing: dict[str, list[Entry]] = {}
        self.cues: dict[str, tuple[Cue, list[str]]] = {}
        self.frames: dict[str, list[Frame]] = {}
        self.everyday = set(lexicon.COMMON)
        self._known: set[str] = set()
        self._longest: dict[str, int] = {}

        phrases = {slot: slot_phrases(slot, domain.phrases) for slot in (*self.slots, TICKET)}
        self._add_cues(phrases)
        for slot in self.slots:
            self._add_frames(slot, phrases[slot])
            self._add_values(slot, domain, phrases[slot])
        self._known |= self.everyday
        self._by_length = defaultdict(list)
        for word in sorted(filter(str.isalpha, self._known)):
            self._by_length[len(word)].append(word)

    def reach(self, word: str) -> int:
        """The most words in a value or cue that starts with this one."""
        return self._longest.get(word, SPLIT_WORDS)

    def knows(self, word: str) -> bool:
        return word in self._known

    def respell(self, word: str) -> str:
        """The known word that this one is a typo for, or the word itself. Digits must be exact."""
        if word in self._known or word in self.values or len(word) < ONE_TYPO or not word.isalpha():
            return word
        typos = 1 + (len(word) >= TWO_TYPOS)
        found = [
            (distance, other in lexicon.COMMON, other)
            for length in range(len(word) - typos, len(word) + typos + 1)
            for other, distance, _ in process.extract(
                word, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=typos
            )
            # Short words differ by their first letter too often for that to be a typo.
            if other[0] == word[0] or len(word) >= ONE_TYPO + 2
        ]
        closest = [other for *rank, other in found if tuple(rank) == min(found)[:2]]
        is_clear = len(closest) == 1 or self.everyday.issuperset(closest)
        return closest[0] if closest and is_clear else word

    def _index(self, words: Sequence[str]) -> str:
        if len(words) > self.reach(words[0]):
            self._longest[words[0]] = len(words)
        self._known.update(words)
        return key_of(words)

    def _add_cue(self, phrase: str, cue: Cue, slot: str | None = None, share: bool = False) -> None:
        """The first meaning of a phrase stands, though others of its kind may ``share`` it."""
        if not (words := words_of(phrase)):
            return
        if len(words) == 1:
            self.everyday.update(words)
        if cue is Cue.SLOT and words[0] in lexicon.QUESTION_WORDS:
            cue = Cue.ASKS
        for form in [words, [*words[:-1], words[-1] + "s"]] if cue is Cue.SLOT else [words]:
            first_cue, slots = self.cues.setdefault(self._index(form), (cue, []))
            if slot and first_cue is cue and (share or not slots):
                slots.append(slot)

    def _add_cues(self, phrases: dict[str, SlotPhrases]) -> None:
        for slot in self.slots:
            self._add_cue(phrases[slot].name, Cue.SLOT, slot, share=True)
        for cue, texts in lexicon.CUES.items():
            for text in texts:
                self._add_cue(text, cue)
        for slot, own in phrases.items():
            for text in own.user_asks:
                self._add_cue(text, Cue.BOOK if slot == TICKET else Cue.ASKS, slot)
            for text in (own.name, *own.cues):
                self._add_cue(text, Cue.SLOT, slot, share=True)
        stated = set(self.cues)
        for slot in self.slots:
            for text in _implied_cues(slot):
                self._add_cue(text, Cue.SLOT, slot, share=key_of(words_of(text)) not in stated)

    def _add_frames(self, slot: str, phrases: SlotPhrases) -> None:
        frames = [Frame(*map(words_of, text.split(VALUE))) for text in phrases.user_tells]
        frames += [Frame([word], []) for word in lexicon.LEADS_TO.get(readable_name(slot), ())]
        self.frames[slot] = frames
        for text in phrases.user_tells:
            self.everyday.update(words_of(fill(text, " ")))

    def _add_values(self, slot: str, domain: Domain, phrases: SlotPhrases) -> None:
        wished = (goal.constraints[slot] for goal in domain.goals if slot in goal.constraints)
        spellings = dict.fromkeys([*domain.database.values(slot), *domain.values[slot], *wished])
        synonyms = {value.lower(): words for value, words in phrases.synonyms.items()}
        if all(value.lower() in lexicon.TRUTH_WORDS for value in spellings):
            synonyms = {value: [word] for value, word in lexicon.TRUTH_WORDS.items()} | synonyms
        for value in spellings:
            entry = Entry(slot, value)
            words = words_of(value)
            for form in (words, *map(words_of, synonyms.get(value.lower(), ()))):
                if form:
                    self.values.setdefault(self._index(form), []).append(entry)
            if len(words) > 1:
                for word in set(words):
                    self.containing.setdefault(word, []).append(entry)


def _implied_cues(slot: str) -> Iterable[str]:
    """A slot's column name, the words in it, and words related to those."""
    name = readable_name(slot).lower()
    yield from (slot, name)
    for word in name.split():
        if word not in lexicon.LINKS:
            yield word
        yield from lexicon.RELATED.get(word, ())
