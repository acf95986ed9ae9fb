"""Finding the values and cue phrases in one utterance."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from dialog_gym.acts import Act
from dialog_gym.text import lexicon
from dialog_gym.text.lexicon import Cue
from dialog_gym.text.tokens import MONTHS, key_of, tokenize, words_of
from dialog_gym.text.vocabulary import Entry, Vocabulary

# The evidence that a value belongs to a slot: the slot's own sentence around it, its name beside
# it, a preposition of its sentences before it, and the agent having just spoken of it.
SENTENCE, NAMED, PREPOSITION, IN_FOCUS = 8, 4, 3, 2
# A number of fewer digits could be anything.
TELLING_DIGITS = 4
PAUSES = frozenset(".,;!?")


class Mark(NamedTuple):
    """The meaning of the tokens from ``start`` up to ``end``."""

    start: int
    end: int
    cue: Cue
    slots: Sequence[str] = ()
    value: str = ""
    evidence: int = 0


class Utterance:
    """A text with its ``marks``, in order and never overlapping.

    :param heard: The agent's act that the text answers
    :ivar focus: The one slot that the agent has just spoken of, if any
    :ivar naming: The marks that name the slot of a value beside them
    """

    def __init__(self, text: str, heard: Act, vocabulary: Vocabulary) -> None:
        self.text, self.heard, self.vocabulary = text, heard, vocabulary
        spoken_of = [*heard.requests, *heard.informs]
        self.focus = spoken_of[0] if len(spoken_of) == 1 else None
        self.tokens = tokenize(text)
        self.words = [vocabulary.respell(token.word) for token in self.tokens[:-1]]
        self._at: list[Mark | None] = [None] * len(self.tokens)

        spans = sorted(self._spans(), key=lambda span: span[0] - span[1])
        self._mark_plain(spans)
        self._mark_doubtful(spans)
        self._mark_partial()
        self._mark_place_in_list()
        self.marks = [mark for at, mark in enumerate(self._at) if mark and mark.start == at]
        self.naming = [
            name
            for mark in self.marks
            if mark.cue is Cue.VALUE
            for name in self._names_beside(mark.start, mark.end)
            if mark.slots[0] in name.slots
        ]

    def pause_before(self, at: int) -> bool:
        return not PAUSES.isdisjoint(self.tokens[at].gap)

    def is_free(self, at: int) -> bool:
        return self._at[at] is None

    def mark_before(self, start: int, links: frozenset[str]) -> Mark | None:
        """The mark before a position, if only linking words lie between."""
        for at in range(start - 1, -1, -1):
            if self.pause_before(at + 1):
                break
            if self._at[at] or self.words[at] not in links:
                return self._at[at]
        return None

    def _spans(self) -> Iterator[tuple[int, int, str]]:
        """The stretches of words that are a value or a cue, with their keys."""
        vocabulary, words = self.vocabulary, self.words
        for start, word in enumerate(words):
            for end in range(start + 1, min(start + vocabulary.reach(word), len(words)) + 1):
                key = "1" if words[start:end] == ["one"] else key_of(words[start:end])
                if key in vocabulary.cues or self._entries(start, end, key):
                    yield start, end, key

    def _entries(self, start: int, end: int, key: str) -> list[Entry]:
        keys = [*self.tokens[start].times, key] if end == start + 1 else [key]
        if self.tokens[start].is_ordinal and end == start + 1:  # "3rd" is no count of people.
            return [e for e in self.vocabulary.values.get(key, ()) if not e.value.isdigit()]
        if key == "1":
            keys.append("one")
        return [entry for key in keys for entry in self.vocabulary.values.get(key, ())]

    def _is_telling(self, start: int, end: int, key: str) -> bool:
        """Whether these words can only be a value."""
        if key in self.vocabulary.cues:
            return False
        if key.replace(".", "").isdigit():
            return len(key) >= TELLING_DIGITS
        words = self.words[start:end]
        if self.vocabulary.everyday.issuperset(words):
            # Only as a whole phrase, since "to me" must not become the film "Tome".
            return len(words) > 1 and words in (
                words_of(entry.value) for entry in self._entries(start, end, key)
            )
        return True

    def _put(self, mark: Mark) -> None:
        self._at[mark.start : mark.end] = [mark] * (mark.end - mark.start)

    def _mark_plain(self, spans: Iterable[tuple[int, int, str]]) -> None:
        """Mark cues and unmistakable values, longest first."""
        values = []
        for start, end, key in spans:
            if any(self._at[start:end]):
                continue
            if key in self.vocabulary.cues:
                self._put(Mark(start, end, *self.vocabulary.cues[key]))
            elif self._is_telling(start, end, key):
                self._put(Mark(start, end, Cue.VALUE))
                values.append((start, end, self._entries(start, end, key)))
        # Choosing a value's slot needs the cues on both sides of it.
        for start, end, entries in values:
            self._put(self._best(start, end, entries))

    def _mark_doubtful(self, spans: Iterable[tuple[int, int, str]]) -> None:
        """Mark values such as "2", "yes" or the state "OR" where the context bears them out."""
        for start, end, key in spans:
            under = [mark for mark in self._at[start:end] if mark]
            if any(m.cue is Cue.VALUE or m.start < start or m.end > end for m in under):
                continue
            if not (entries := self._entries(start, end, key)):
                continue
            mark = self._best(start, end, entries)
            is_number = self.words[start][0].isdigit()
            is_answer = start == 0 and (not under or self.heard.intent == "request")
            if under and under[0].cue in (Cue.SLOT, Cue.ANY):
                needed = SENTENCE
            elif is_number or is_answer or end > start + 1:
                needed = IN_FOCUS
            else:
                needed = IN_FOCUS if self._counts_one(start) else NAMED
            if mark.evidence >= needed:
                self._put(mark)
            elif is_number and (count := self._as_count(start, key)):
                self._put(count)

    def _counts_one(self, at: int) -> bool:
        """Whether this is the "one" of "just one", and not that of "the late one"."""
        return self.words[at] == "one" and self.words[at - 1] in ("just", "only", "for", "it")

    def _as_count(self, at: int, key: str) -> Mark | None:
        """A number that nothing explains is a detail of the booking, such as the party's size."""
        before = self.words[at - 1] if at else ""
        if (self.heard.requests and len(self.words) == 1) or self.tokens[at + 1].gap in ("/", "-"):
            return None
        if before in lexicon.PREPOSITIONS or before == "the" or self._beside_unknown(at, at + 1):
            return None
        for slot, value in self.vocabulary.values.get(key, ()):
            if slot in self.vocabulary.details:
                return Mark(at, at + 1, Cue.VALUE, [slot], value)
        return None

    def _mark_partial(self) -> None:
        """Mark words that are part of one value alone, as "station" is of "near the station"."""
        containing, everyday = self.vocabulary.containing, self.vocabulary.everyday

        def is_part(at: int) -> bool:
            word = self.words[at]
            return self.is_free(at) and word in containing and word not in lexicon.LINKS

        for run in [list(run) for part, run in groupby(range(len(self.words)), is_part) if part]:
            start, end = run[0], run[-1] + 1
            words = self.words[start:end]
            if everyday.issuperset(words) or self._beside_unknown(start, end):
                continue
            lists = sorted((containing[word] for word in words if word not in everyday), key=len)
            entries = sorted(set(lists[0]).intersection(*lists[1:]))
            if is_day := self.tokens[start].is_ordinal:
                entries = [e for e in entries if set(words_of(e.value)).intersection(MONTHS)]
            offered = [entry for entry in entries if entry.value in self.heard.options]
            in_focus = [entry for entry in entries if entry.slot == self.focus]
            entries = offered or in_focus or entries
            if entries and all(entry.value == entries[0].value for entry in entries):
                mark = self._best(start, end, entries)
                if mark.evidence or is_day or not all(map(str.isdigit, words)):
                    self._put(mark)

    def _mark_place_in_list(self) -> None:
        options = self.heard.options
        for at, word in enumerate(self.words):
            place = lexicon.PLACES_IN_LIST.get(word, len(options))
            if options and place < len(options) and self.is_free(at):
                self._put(Mark(at, at + 1, Cue.VALUE, self.heard.requests, options[place]))

    def _beside_unknown(self, start: int, end: int) -> bool:
        """Whether the words run on into an unknown one, as in a name that the table lacks."""
        before = self.words[start - 1 : start] if not self.pause_before(start) else []
        after = self.words[end : end + 1] if not self.pause_before(end) else []
        return not all(self.vocabulary.knows(word) or word.isdigit() for word in before + after)

    def _names_beside(self, start: int, end: int) -> list[Mark]:
        after = None if self.pause_before(end) else self._at[end]
        before = self.mark_before(start, lexicon.NAME_LINKS)
        return [mark for mark in (before, after) if mark and mark.cue is Cue.SLOT]

    def _best(self, start: int, end: int, entries: Sequence[Entry]) -> Mark:
        """The likeliest of the entries that these words may be."""
        evidence = {slot: self._evidence(start, end, slot) for slot, _ in entries}
        slot, value = max(
            entries,
            key=lambda entry: (
                evidence[entry.slot],
                entry.value in self.heard.options,
                # Among spellings of one value, the one that was typed.
                len(entry.value)
                * (entry.value in self.text and entry.value == entry.value.strip()),
                entry.value.lower().removeprefix("0") in self.text.lower(),
            ),
        )
        return Mark(start, end, Cue.VALUE, [slot], value, evidence[slot])

    def _evidence(self, start: int, end: int, slot: str) -> int:
        framed = 0
        for before, after in self.vocabulary.frames[slot]:
            left = _shared(reversed(before), reversed(self.words[:start]))
            if left + _shared(after, self.words[end:]) == len(before) + len(after) > 1:
                framed = max(framed, SENTENCE + left)
            elif left and before[-1] in lexicon.PREPOSITIONS:
                framed = max(framed, PREPOSITION)
        is_named = any(slot in mark.slots for mark in self._names_beside(start, end))
        return framed + NAMED * is_named + IN_FOCUS * (slot == self.focus)


def _shared(these: Iterable[str], those: Iterable[str]) -> int:
    """How many words two sequences begin with in common."""
    return sum(takewhile(bool, map(str.__eq__, these, those)))
