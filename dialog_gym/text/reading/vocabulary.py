"""Every word and phrase that means something in one domain."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dialog_gym.acts import TICKET
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.phrases import VALUE, SlotPhrases, slot_phrases
from dialog_gym.domains.roles import RESERVED
from dialog_gym.domains.slot_names import readable_name
from dialog_gym.text.reading import lexicon, quantities
from dialog_gym.text.reading.lexicon import Cue, DayPart, Degree, End, Form
from dialog_gym.text.reading.measures import Measure, measure_of
from dialog_gym.text.reading.spelling import Speller, stems
from dialog_gym.text.reading.tokens import key_of, words_of

# Spaces typed inside a word, as in "spider man", split it into at most this many.
SPLIT_WORDS = 3
# A cell such as "wifi, free parking" is a list if no item has more words than this.
LONGEST_ITEM = 3
LIST_SEPARATOR = re.compile(r"[,;|] ?(?=\D)")
# These words of a column's name don't name it by themselves.
WEAK_NAME_WORDS = lexicon.word_set("allowed friendly included available good max min no id code")


class SlotValue(NamedTuple):
    """A slot's value, as the domain spells it."""

    slot: str
    value: str


class Sense(NamedTuple):
    """What a phrase signals, with the slots that it may speak of."""

    cue: Cue
    slots: list[str]
    degree: Degree | None = None
    day_part: DayPart | None = None


class Frame(NamedTuple):
    """The words that stand before and after a slot's value in one of the domain's sentences."""

    before: Sequence[str]
    after: Sequence[str]


class Vocabulary:
    """The indexes behind the parser. Looking up a word takes no longer in a larger table.

    :ivar slots: The slots that a user can speak of, with those that the agent asks for first
    :ivar chosen: The slots that users usually choose by
    :ivar askable: The slots that a user can ask for
    :ivar values: For a key, the entries with that key
    :ivar containing: For a word, the entries of several words that have it
    :ivar senses: For a key, what it signals
    :ivar measures: What can be compared, for the slots whose values have an order
    :ivar truths: For each yes-or-no slot, its values for ``True`` and ``False``
    :ivar ends: The end of a journey or a stay that a slot stands for, if any
    :ivar party: The detail that holds the number of people, if any
    :ivar capacity: The column that holds the most people that a row takes, if any
    :ivar stay: The slot that holds a number of nights or days, if any
    """

    def __init__(self, domain: Domain) -> None:
        constrained = [slot for goal in domain.goals for slot in goal.constraints]
        requested = [slot for goal in domain.goals for slot in goal.requests]
        columns = [slot for slot in domain.slots if domain.values[slot] and slot not in RESERVED]
        spoken_of = [*domain.ask, *domain.answer, *constrained, *requested, *columns]
        self.slots = tuple(dict.fromkeys(spoken_of))
        self.chosen = frozenset([*domain.ask, *constrained])
        self.askable = frozenset([*domain.answer, *requested, *{*columns} - {*domain.ask}])
        self.details = frozenset(domain.details)
        self.values: dict[str, list[SlotValue]] = {}
        self.containing: dict[str, list[SlotValue]] = {}
        self.senses: dict[str, Sense] = {}
        self.frames: dict[str, list[Frame]] = {}
        self.spellings: dict[str, Sequence[str]] = {}
        self.measures: dict[str, Measure] = {}
        self.truths: dict[str, dict[bool, str]] = {}
        self.ends: dict[str, End] = {}
        self.everyday = set(lexicon.EVERYDAY)
        self._longest: dict[str, int] = {}
        self._value_words: set[str] = set()
        self._name_words: set[str] = set()
        self._cue_words: set[str] = set()

        phrases = {slot: slot_phrases(slot, domain.phrases) for slot in (*self.slots, TICKET)}
        names = {
            slot: words_of(f"{readable_name(slot)} {phrases[slot].name}") for slot in self.slots
        }
        for slot in self.slots:
            self._add_values(slot, domain, phrases[slot])
            self._add_kind(slot, domain, names[slot])
        self.party = self._counting(names, lexicon.PARTY_NAMES, self.details)
        self.capacity = self._counting(names, lexicon.CAPACITY_NAMES, {*self.slots} - self.details)
        self.stay = self._counting(names, lexicon.STAY_NAMES, self.chosen)
        self.counts_nights = self.stay is not None and "nights" in names[self.stay]
        self.date_slots = [slot for slot, measure in self.measures.items() if measure.days]
        self.time_slots = [slot for slot, measure in self.measures.items() if measure.times]
        self.person_slots = [slot for slot in self.slots if lexicon.ROLES.intersection(names[slot])]
        self._add_senses(domain, phrases)
        others = self._cue_words | self.everyday | quantities.WORDS
        self.respell = Speller(self._value_words, self._name_words, others).respell

    def reach(self, word: str) -> int:
        """Return the most words in a value or a cue that starts with this one."""
        return self._longest.get(word, SPLIT_WORDS)

    def is_everyday(self, word: str) -> bool:
        """Whether a word, with or without its ending, is a common one that states no wish."""
        return word in self.everyday or not self.everyday.isdisjoint(stems(word))

    def is_numbered(self, slot: str) -> bool:
        """Whether a slot's values are numbers, even if they only label things, as a zip does."""
        return any(value.isdecimal() for value in self.spellings.get(slot, ())[:1])

    def measuring(self, dimension: str) -> list[str]:
        """Return the slots that adjectives of a dimension, such as "price", can speak of."""
        return [slot for slot, measure in self.measures.items() if measure.dimension == dimension]

    def _counting(
        self, names: dict[str, list[str]], words: frozenset[str], slots: Iterable[str]
    ) -> str | None:
        """Return the first of the slots that holds numbers and has one of the words in its name."""
        numeric = (slot for slot, each in self.measures.items() if slot in slots and each.numbers)
        counts = (slot for slot in numeric if self.measures[slot].dimension != "price")
        return next((slot for slot in counts if words.intersection(names[slot])), None)

    def _index(self, words: Sequence[str], known: set[str]) -> str:
        if len(words) > self.reach(words[0]):
            self._longest[words[0]] = len(words)
        known.update(words)
        return key_of(words)

    def _add_values(self, slot: str, domain: Domain, phrases: SlotPhrases) -> None:
        wished = (goal.constraints[slot] for goal in domain.goals if slot in goal.constraints)
        spellings = list(dict.fromkeys([*domain.values[slot], *wished]))
        self.spellings[slot] = spellings
        synonyms = {value.lower(): words for value, words in phrases.synonyms.items()}
        for value in spellings:
            entry, words = SlotValue(slot, value), words_of(value)
            others = [*synonyms.get(value.lower(), ())]
            items = LIST_SEPARATOR.split(value)
            if len(items) > 1 and all(item.count(" ") < LONGEST_ITEM for item in items):
                others += items
            for form in filter(None, (words, *map(words_of, others))):
                self.values.setdefault(self._index(form, self._value_words), []).append(entry)
            if len(words) > 1:
                for word in set(words):
                    self.containing.setdefault(word, []).append(entry)
        frames = [Frame(*map(words_of, text.split(VALUE))) for text in phrases.user_tells]
        self.frames[slot] = frames
        self.everyday.update(word for frame in frames for word in (*frame.before, *frame.after))

    def _add_kind(self, slot: str, domain: Domain, name: Sequence[str]) -> None:
        values, scale = self.spellings[slot], domain.scales.get(slot)
        truths = [lexicon.TRUTH_WORDS.get(value.lower()) for value in values[:3]]
        if 0 < len(truths) < 3 and None not in truths and slot not in self.details:
            self.truths[slot] = dict(zip(map(bool, truths), values, strict=True))
        elif measure := measure_of(values, name, scale, slot in self.details):
            self.measures[slot] = measure
        for end in (lexicon.START, lexicon.FINISH):
            if end.names.intersection([*name, key_of(name[:2])]) and slot not in self.truths:
                self.ends.setdefault(slot, end)

    def _add(self, phrase: str, sense: Sense, shares: bool = False) -> None:
        """Index a phrase. Its first sense stands, though a slot that ``shares`` it may join in."""
        if not (words := words_of(phrase)):
            return
        is_name = sense.cue in (Cue.NAME, Cue.THING)
        if sense.cue is Cue.NAME and words[0] in lexicon.QUESTION_WORDS:
            sense = sense._replace(cue=Cue.ASKS)
        has_plural = is_name or (sense.cue is Cue.DEGREE and words[-1] == "price")
        for form in [words, [*words[:-1], f"{words[-1]}s"]] if has_plural else [words]:
            key = self._index(form, self._name_words if is_name else self._cue_words)
            first = self.senses.setdefault(key, sense._replace(slots=[*sense.slots]))
            if shares and first.cue in (sense.cue, Cue.NAME):
                first.slots.extend(slot for slot in sense.slots if slot not in first.slots)

    def _add_senses(self, domain: Domain, phrases: dict[str, SlotPhrases]) -> None:
        """Index the phrases, with those that should win a clash first."""
        for slot in self.slots:
            self._add(phrases[slot].name, Sense(Cue.NAME, [slot]), shares=True)
        self._add_english()
        for slot, own in phrases.items():
            for text in own.user_asks:
                self._add(text, Sense(Cue.BOOK_IT if slot == TICKET else Cue.ASKS, [slot]))
            for text in (own.name, *own.cues):
                self._add(text, Sense(Cue.THING if slot == TICKET else Cue.NAME, [slot]), True)
        stated = set(self.senses)
        for slot in self.slots:
            for text in self._implied_names(slot):
                self._add(text, Sense(Cue.NAME, [slot]), key_of(words_of(text)) not in stated)
        title = re.findall(r"[^\W\d]+", readable_name(domain.name))
        own_things = [form for word in title for form in (word, *stems(word, ("s", "es")))]
        own_things = [word for word in own_things if word not in lexicon.GRAMMAR]
        for text in (*lexicon.CUES[Cue.THING], *own_things):
            self._add(text, Sense(Cue.THING, [TICKET]), shares=True)

    def _add_english(self) -> None:
        for text, degree in lexicon.DEGREES.items():
            slots = self.measuring(degree.dimension)
            self._add(text, Sense(Cue.DEGREE, slots, degree))
            if degree.form is Form.COMPARATIVE:
                cue = Cue.BELOW if degree.grade < 0 else Cue.ABOVE
                self._add(f"{text} than", Sense(cue, slots))
        for text, part in lexicon.DAY_PARTS.items():
            self._add(text, Sense(Cue.DAY_PART, [], day_part=part))
        for cue, texts in lexicon.CUES.items():
            for text in texts if cue is not Cue.THING else ():
                self._add(text, Sense(cue, []))

    def _implied_names(self, slot: str) -> Iterable[str]:
        """Yield a slot's column name, the words in it, and words that are related to those."""
        name = readable_name(slot).lower()
        # In "arrive by 10", the last word of the column's name is a bound.
        yield from (text for text in (slot, name) if not text.lower().endswith("by"))
        words = name.split()
        if len(words) == 2 and words[1] == "type":
            yield from (f"{kind} of {words[0]}" for kind in ("type", "kind", "sort"))
        if measure := self.measures.get(slot):
            words += ["date"] * bool(measure.days) + ["time"] * bool(measure.times)
            words += [measure.dimension] * (measure.dimension in ("price", "duration"))
            if measure.numbers and measure.unit:
                yield measure.unit
        for word in words:
            if word not in lexicon.GRAMMAR and word not in WEAK_NAME_WORDS:
                yield from (
                    (word, word.removesuffix("s")) if measure or slot in self.truths else [word]
                )
            yield from (
                text
                for text in lexicon.RELATED.get(word, ())
                if text not in lexicon.GRAMMAR or text in lexicon.QUESTION_WORDS
            )
        if slot in self.person_slots:
            yield "who"
        if slot in self.ends:
            yield from self.ends[slot].words
        if slot in (self.party, self.capacity):
            yield from ("how many", "party", "people")


vocabulary_of = lru_cache(8)(Vocabulary)
