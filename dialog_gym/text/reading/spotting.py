"""Marking every stretch of an utterance as a value, a slot's name, a cue or an unknown word."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from dialog_gym.acts import BOOKING, Act
from dialog_gym.text.reading import lexicon
from dialog_gym.text.reading.lexicon import Cue, DayPart, Degree
from dialog_gym.text.reading.quantities import Quantity, quantity_at
from dialog_gym.text.reading.tokens import key_of, tokenize, typed_text, words_of
from dialog_gym.text.reading.vocabulary import Sense, SlotValue, Vocabulary

RANGE_WORDS = ("to", "until", "through")
RANGE_GAPS = ("-", "\N{EN DASH}")
FULL_STOPS = frozenset(".!?\n")


@dataclass(eq=False)
class Mark:
    """A stretch of words, from the token ``start`` up to ``end``, with all that it may mean.

    :param word: The words in their plain form, with spaces between them
    :param slots: The slots that the words name
    :param entries: The values that they spell, or that they are a part of if ``is_partial``
    :param until: The other end, if ``quantity`` opens a range
    :param slot: The slot that they have been found to give a value for
    :param is_used: Whether a wish already accounts for them
    """

    start: int
    end: int
    word: str
    cue: Cue
    slots: Sequence[str] = ()
    degree: Degree | None = None
    day_part: DayPart | None = None
    entries: Sequence[SlotValue] = ()
    is_partial: bool = False
    quantity: Quantity | None = None
    until: Quantity | None = None
    slot: str = ""
    is_used: bool = False
    follows_pause: bool = False
    clause: "Clause" = field(init=False, repr=False)
    previous: "Mark | None" = field(default=None, repr=False)
    next: "Mark | None" = field(default=None, repr=False)

    def before(self, skipping: Collection[str | Cue] = ()) -> "Mark":
        """Return the mark before this one, passing over some words and cues but over no pause."""
        mark = self
        while mark.previous and not mark.follows_pause:
            mark = mark.previous
            if mark.word not in skipping and mark.cue not in skipping:
                return mark
        return NOTHING

    def after(self, skipping: Collection[str | Cue] = ()) -> "Mark":
        """Return the mark after this one, passing over some words and cues but over no pause."""
        mark = self.next
        while mark and not mark.follows_pause:
            if mark.word not in skipping and mark.cue not in skipping:
                return mark
            mark = mark.next
        return NOTHING

    def earlier(self) -> list["Mark"]:
        """Return the marks before this one in its clause, the nearest first."""
        return [mark for mark in reversed(self.clause.marks) if mark.start < self.start]

    def later(self) -> list["Mark"]:
        """Return the marks after this one in its clause, the nearest first."""
        return [mark for mark in self.clause.marks if mark.start > self.start]

    def __bool__(self) -> bool:
        return self is not NOTHING


NOTHING = Mark(0, 0, "", Cue.WORD)


@dataclass(eq=False)
class Clause:
    """The marks between two pauses or conjunctions."""

    marks: list[Mark]
    sentence: int
    is_question: bool = False

    def has(self, *cues: Cue) -> bool:
        return any(mark.cue in cues for mark in self.marks)

    @property
    def opener(self) -> Mark:
        """The first mark after any conjunction."""
        return next((m for m in self.marks if m.word not in lexicon.CONJUNCTIONS), NOTHING)


class Utterance:
    """A text as ``marks``, which cover every word once and are grouped into ``clauses``.

    :param heard: The agent's act that the text answers
    :ivar focus: The one slot that the agent has just spoken of, if any
    :ivar answers_offer: Whether the agent has just named a booking
    """

    def __init__(self, text: str, heard: Act, vocabulary: Vocabulary) -> None:
        self.text, self.heard, self.vocabulary = text, heard, vocabulary
        spoken_of = [*heard.requests, *heard.informs]
        self.focus = spoken_of[0] if len(spoken_of) == 1 else ""
        self.answers_offer = BOOKING in heard.informs
        self.tokens = [
            token._replace(word=self._respelt(token.word)) if token.word.isalpha() else token
            for token in tokenize(text)
        ]
        self.words = [token.word for token in self.tokens[:-1]]
        self.marks = self._longest_marks()
        for join in (self._as_range, self._as_part, self._as_title):
            self.marks = self._join(self.marks, join)
        self.clauses = self._link()

    def has(self, *cues: Cue) -> bool:
        return any(mark.cue in cues for mark in self.marks)

    def typed(self, first: Mark, last: Mark | None = None) -> str:
        """Return the words from one mark to another as they were typed."""
        return typed_text(self.tokens[first.start : (last or first).end])

    def _respelt(self, word: str) -> str:
        return word if word in self.vocabulary.values else self.vocabulary.respell(word)

    def _longest_marks(self) -> list[Mark]:
        """Cover the words with marks. Where two overlap, the longer one wins."""
        found = sorted(
            self._candidates(), key=lambda mark: (mark.start - mark.end, not mark.quantity)
        )
        covering: list[Mark | None] = [None] * len(self.words)
        for mark in found:
            if not any(covering[mark.start : mark.end]):
                covering[mark.start : mark.end] = [mark] * (mark.end - mark.start)
        return [mark for at, mark in enumerate(covering) if mark and mark.start == at]

    def _candidates(self) -> Iterator[Mark]:
        vocabulary, words = self.vocabulary, self.words
        read_up_to = 0
        for start, word in enumerate(words):
            # Quantities are read from left to right, so that two never share a word.
            found = quantity_at(self.tokens, start) if start >= read_up_to else None
            quantity, read_up_to = found or (None, read_up_to)
            last = min(max(start + vocabulary.reach(word), read_up_to), len(words))
            is_whole = True
            for end in range(start + 1, last + 1):
                is_whole = is_whole and (end == start + 1 or not self.tokens[end - 1].follows_pause)
                key = key_of(words[start:end])
                sense = vocabulary.senses.get(key) if is_whole else None
                entries = self._entries(start, end, key)
                own = quantity if end == read_up_to else None
                if sense or entries or own or end == start + 1:
                    yield self._mark(start, end, sense, entries, own)

    def _entries(self, start: int, end: int, key: str) -> Sequence[SlotValue]:
        entries, words = self.vocabulary.values.get(key, ()), self.words[start:end]
        if entries and len(words) > 1 and not lexicon.GRAMMAR.isdisjoint(words):
            # "To me" must not become the film "Tome", nor "a 1" the room "A1".
            is_split = all(word in lexicon.GRAMMAR or word.isdecimal() for word in words)
            return [e for e in entries if not is_split or words_of(e.value) == words]
        return entries

    def _mark(
        self,
        start: int,
        end: int,
        sense: Sense | None,
        entries: Sequence[SlotValue],
        quantity: Quantity | None,
    ) -> Mark:
        word = " ".join(self.words[start:end])
        if sense:
            mark = Mark(start, end, word, *sense)
        else:
            is_everyday = quantity is not None or self.vocabulary.is_everyday(word)
            mark = Mark(start, end, word, Cue.WORD if is_everyday else Cue.UNKNOWN)
        mark.entries, mark.quantity = entries, quantity
        mark.follows_pause = self.tokens[start].follows_pause
        return mark

    @staticmethod
    def _join(marks: list[Mark], join: Callable[[list[Mark], int], tuple[Mark, int]]) -> list[Mark]:
        joined, at = [], 0
        while at < len(marks):
            mark, at = join(marks, at)
            joined.append(mark)
        return joined

    def _as_range(self, marks: list[Mark], at: int) -> tuple[Mark, int]:
        """Join "6 to 9", "6-9" or "between 6 and 9" into one mark."""
        first, end = marks[at], at + 1
        if not first.quantity or end == len(marks):
            return first, end
        is_between = Cue.BETWEEN in [mark.cue for mark in marks[max(0, at - 2) : at]]
        if marks[end].word in RANGE_WORDS or (is_between and marks[end].word == "and"):
            end += 1 + (end + 2 < len(marks) and marks[end + 1].word == "the")
        elif self.tokens[marks[end].start].gap.strip() not in RANGE_GAPS:
            return first, end
        if end == len(marks) or not (until := marks[end].quantity):
            return first, at + 1
        if not _can_span(first.quantity, until):
            return first, at + 1
        first.end, first.until, first.entries = marks[end].end, until, ()
        return first, end + 1

    def _as_part(self, marks: list[Mark], at: int) -> tuple[Mark, int]:
        """Join the words that are a part of some values, as "station" is of "near the station"."""
        first, end = marks[at], at + 1
        entries = self._containing(first)
        while entries and end < len(marks) and not marks[end].follows_pause:
            shared = set(self._containing(marks[end]))
            if not (narrower := [entry for entry in entries if entry in shared]):
                break
            first.end, first.word = marks[end].end, f"{first.word} {marks[end].word}"
            first.cue = Cue.UNKNOWN if marks[end].cue is Cue.UNKNOWN else first.cue
            entries, end = narrower, end + 1
        if entries:
            first.entries, first.is_partial = entries, True
        return first, end

    def _as_title(self, marks: list[Mark], at: int) -> tuple[Mark, int]:
        """Join a name that the table lacks, such as "Mission Impossible", into one unknown mark."""
        first, end = marks[at], at
        while at and end < len(marks) and self._is_title_word(marks[end]):
            end += 1
        run = marks[at:end]
        if len(run) < 2 or self.text.istitle() or all(mark.cue is not Cue.UNKNOWN for mark in run):
            return first, at + 1
        return Mark(first.start, run[-1].end, " ".join(m.word for m in run), Cue.UNKNOWN), end

    def _is_title_word(self, mark: Mark) -> bool:
        is_free = not (mark.entries or mark.quantity or mark.follows_pause) and mark.word != "i"
        return is_free and self.tokens[mark.start].typed.istitle()

    def _containing(self, mark: Mark) -> Sequence[SlotValue]:
        is_free = mark.cue in (Cue.UNKNOWN, Cue.WORD) and not (mark.entries or mark.quantity)
        if not is_free or (mark.word in lexicon.GRAMMAR and mark.word not in lexicon.FIRST_NAMES):
            return ()
        return self.vocabulary.containing.get(mark.word, ())

    def _link(self) -> list[Clause]:
        """Tell each mark its neighbours and its clause."""
        clauses: list[Clause] = []
        previous, sentence = None, 0
        for mark in self.marks:
            sentence += not FULL_STOPS.isdisjoint(self.tokens[mark.start].gap)
            if previous is None or mark.follows_pause or mark.word in lexicon.CONJUNCTIONS:
                clauses.append(Clause([], sentence))
            mark.previous, mark.clause = previous, clauses[-1]
            if previous:
                previous.next = mark
            clauses[-1].marks.append(mark)
            clauses[-1].is_question = "?" in self.tokens[mark.end].gap
            previous = mark
        return clauses


def _can_span(first: Quantity, last: Quantity) -> bool:
    if first.number is not None and last.number is not None:
        return first.unit in ("", last.unit) or not last.unit
    return bool(first.times and last.times) or bool(first.days and last.days)
