"""Typed text as a user's act."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from dialog_gym.acts import DONTCARE, NOMATCH, TICKET, Act
from dialog_gym.domains.domain import Domain
from dialog_gym.text import lexicon
from dialog_gym.text.lexicon import Cue
from dialog_gym.text.spotting import Mark, Utterance
from dialog_gym.text.vocabulary import Vocabulary

# The intent of an utterance that states and asks nothing: the first cue here that it has.
BARE_INTENTS = {
    Cue.DONE: "thanks",
    Cue.NO: "deny",
    Cue.NOT: "deny",
    Cue.THANKS: "thanks",
    Cue.YES: "confirm_answer",
    Cue.BYE: "closing",
    Cue.AGAIN: "inform",
    Cue.UNSURE: "not_sure",
    Cue.ANY: "confirm_answer",
    Cue.CHECK: "confirm_question",
    Cue.UNDECIDED: "multiple_choice",
    Cue.WELCOME: "welcome",
    Cue.HELLO: "greeting",
}
# The first of these in a clause says what the clause does with the slots that it names.
MOODS = (Cue.ANY, Cue.UNSURE, Cue.NONE_FOUND, Cue.REMINDER, Cue.QUESTION, Cue.ASKS)
SHORT_CLAUSE = 3
GREETING = Act("greeting")

vocabulary_of = lru_cache(8)(Vocabulary)


def parse(text: str, domain: Domain, heard: Act | None = None) -> Act | None:
    """What a user's text says, in the domain's spelling, or ``None`` if nothing is understood.

    :param heard: The agent's act that the text answers
    """
    return _Reading(Utterance(text, heard or GREETING, vocabulary_of(domain))).act()


def slot_named(text: str, domain: Domain) -> str | None:
    """The first slot that a text names."""
    marks = Utterance(text, GREETING, vocabulary_of(domain)).marks
    return next((m.slots[0] for m in marks if m.cue is Cue.SLOT and m.slots[0] != TICKET), None)


class _Clause(NamedTuple):
    words: Sequence[str]
    marks: Sequence[Mark]
    has_question_mark: bool


class _Reading:
    """What an utterance states and asks, gathered clause by clause."""

    def __init__(self, utterance: Utterance) -> None:
        self.utterance = utterance
        self.cues = {mark.cue for mark in utterance.marks}
        self.informs: dict[str, str] = {}
        self.requests: dict[str, None] = {}
        self.is_asking = False
        self._read_values()
        mood = None
        for clause in self._clauses():
            mood = self._read_clause(clause, mood)

    def act(self) -> Act | None:
        informs = self.informs
        requests = tuple(slot for slot in self.requests if slot not in informs)
        if self.is_asking and requests:
            return Act("request", informs, requests)
        if informs:
            is_done = Cue.DONE in self.cues and set(informs.values()) == {DONTCARE}
            return Act("thanks" if is_done else "inform", informs, requests)
        if Cue.VALUE in self.cues and self.utterance.heard.intent == "request":
            return None  # "Not Friday" leaves the question open.
        intent = next((intent for cue, intent in BARE_INTENTS.items() if cue in self.cues), None)
        wants_ticket = any(TICKET in mark.slots for mark in self.utterance.marks)
        if intent in (None, "greeting") and (requests or wants_ticket):
            return Act("request", {}, requests or (TICKET,))
        return Act(intent, {}, requests) if intent else None

    def _read_values(self) -> None:
        """Of several values for a slot, take the best attested, and then the last."""
        values = [mark for mark in self.utterance.marks if mark.cue is Cue.VALUE]
        for mark in sorted(values, key=lambda mark: mark.evidence):
            before = self.utterance.mark_before(mark.start, lexicon.LINKS)
            if before is None or before.cue is not Cue.NOT:
                self.informs[mark.slots[0]] = mark.value
        order = dict.fromkeys(mark.slots[0] for mark in values)
        self.informs = {slot: self.informs[slot] for slot in order if slot in self.informs}

    def _clauses(self) -> Iterator[_Clause]:
        utterance, start = self.utterance, 0
        words = utterance.words
        inside = {at for mark in utterance.marks for at in range(mark.start + 1, mark.end)}
        for end in range(1, len(words) + 1):
            if end == len(words) or (
                end not in inside
                and (utterance.pause_before(end) or words[end] in lexicon.CONJUNCTIONS)
            ):
                marks = [mark for mark in utterance.marks if start <= mark.start < end]
                yield _Clause(words[start:end], marks, "?" in utterance.tokens[end].gap)
                start = end

    def _read_clause(self, clause: _Clause, last_mood: Cue | None) -> Cue | None:
        marks = [mark for mark in clause.marks if mark not in self.utterance.naming]
        names = [mark for mark in marks if mark.cue in (Cue.SLOT, Cue.ASKS)]
        opener = next((mark for mark in marks if mark.cue in MOODS), None)
        mood = opener and opener.cue
        if not mood and names == marks != []:
            mood = self._mood_of_names(clause, last_mood)

        if mood in (Cue.ANY, Cue.UNSURE):
            # "Are there any seats?" gives up nothing, though "do not mind" does.
            if clause.words[0] not in lexicon.AUXILIARIES or clause.words[1:2] == ["not"]:
                self._read_indifference(names)
        elif mood is Cue.NONE_FOUND:
            self.informs.update({mark.slots[0]: NOMATCH for mark in names[:1]})
        elif mood and (slot := self._asked_slot(clause, names, opener)):
            self._request(slot, mood)
        if {mark.cue for mark in marks} & {Cue.BOOK, Cue.NOT} == {Cue.BOOK}:
            self._request(TICKET, mood)
        return mood

    def _mood_of_names(self, clause: _Clause, last_mood: Cue | None) -> Cue | None:
        """What a clause of names alone does: "price?", or the end of "any day and time"."""
        vocabulary = self.utterance.vocabulary
        if len(clause.words) <= SHORT_CLAUSE and all(map(vocabulary.knows, clause.words)):
            is_whole = len(clause.words) == len(self.utterance.words)
            return Cue.QUESTION if clause.has_question_mark or is_whole else last_mood
        return Cue.QUESTION if vocabulary.only_told.issuperset(clause.marks[0].slots) else None

    def _request(self, slot: str, mood: Cue | None) -> None:
        self.requests[slot] = None
        self.is_asking |= mood is not Cue.REMINDER

    def _read_indifference(self, names: Sequence[Mark]) -> None:
        heard, focus = self.utterance.heard, self.utterance.focus
        slots = [focus if focus in mark.slots else mark.slots[0] for mark in names]
        for slot in slots or ([] if heard.intent == "inform" else [focus]):
            if slot and slot != TICKET:
                is_choice = heard.options and slot == focus
                self.informs.setdefault(slot, heard.options[0] if is_choice else DONTCARE)

    def _asked_slot(
        self, clause: _Clause, names: Sequence[Mark], opener: Mark | None
    ) -> str | None:
        """The first slot named after the question word, or else the one that the agent asked."""
        utterance = self.utterance
        askable = utterance.vocabulary.askable - self.informs.keys()
        after = [mark for mark in names if opener is None or mark.start >= opener.start]
        after = [mark for mark in after if askable.intersection(mark.slots)]
        for mark, following in zip(after, [*after[1:], None], strict=False):
            # In "which movie theater", the last name counts.
            if mark.cue is Cue.ASKS or following is None or following.start > mark.end:
                slots = [slot for slot in mark.slots if slot in askable]
                return utterance.focus if utterance.focus in slots else slots[0]
        is_open_question = len(clause.words) > 1 and list(clause.marks[:1]) == [opener]
        states_nothing = all(mark.cue is not Cue.VALUE for mark in clause.marks)
        if is_open_question and states_nothing and utterance.heard.intent == "request":
            return utterance.focus if utterance.focus in askable else None
        return None
