"""The questions that end the assistant's turns, each with what an answer to it will mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from dialog_gym.acts import AVAILABLE, BOOKING, Act
from dialog_gym.text.reading.vocabulary import vocabulary_of
from dialog_gym.text.speaker import some_of, speaker_of
from dialog_gym.text.table_index import Mask
from sb3_lhua.assistant import wording
from sb3_lhua.assistant.wishes import Wishes
from sb3_lhua.assistant.wording import Sentence, Wording

# The most values in a reply's choices, and in a sentence that nobody asked for.
MAX_CHOICES, MAX_LISTED = 24, 8


class Kind(Enum):
    """What the assistant is waiting for."""

    OPENING = auto()  # a first wish
    NEW_BOOKING = auto()  # a request for a new booking, after one about an old booking
    VALUE = auto()  # a value for a slot
    READ_BACK = auto()  # a yes or a no to a value that was heard
    INSTEAD = auto()  # a value in place of one that can't be had
    UNCLEAR = auto()  # another wording of a wish, or leave to go on without it
    OFFER = auto()  # a yes to a row
    CHANGE = auto()  # what was wrong with the offer


@dataclass(frozen=True)
class Prompt:
    """A question to the person.

    :param heard: The question as an act, which tells the parser what an answer is about
    """

    kind: Kind
    sentences: Sequence[Sentence]
    heard: Act | None = None
    slot: str | None = None
    choices: tuple[str, ...] = ()
    offer: Mapping[str, str] | None = None


OPENING = Prompt(Kind.OPENING, [wording.WHAT_TO_BOOK])
NEW_BOOKING = Prompt(Kind.NEW_BOOKING, [wording.NEW_BOOKING])
CHANGE = Prompt(Kind.CHANGE, [wording.WHAT_TO_CHANGE], Act("confirm_answer"))


class Prompter:
    """Makes the prompts, and the answers to questions, that suit one person's wishes."""

    def __init__(self, wishes: Wishes) -> None:
        self._wishes, self._slots = wishes, wishes.table.slots
        self._speaker = speaker_of(wishes.domain)
        self._vocabulary = vocabulary_of(wishes.domain)
        self.wording = Wording(self._speaker)

    def ask(self, slot: str, values: Mask | None = None) -> Prompt:
        """Ask for a slot, with the values that go with the wishes, or with other ``values``."""
        values = self._wishes.values(slot) if values is None else values
        are_obvious = slot in self._wishes.domain.details or slot in self._vocabulary.truths
        options = [] if are_obvious else [self.wording.options(self.listed(slot, values))]
        sentences = [self.wording.question(slot), *options]
        return self._choice(Kind.VALUE, sentences, slot, values, MAX_LISTED)

    def which(self, slot: str, values: Mask) -> Prompt:
        """List a slot's values for somebody who has asked for them, and ask for a choice."""
        listed = self.listed(slot, values, MAX_CHOICES)
        sentences = [self.wording.available(slot, listed), wording.WHICH]
        return self._choice(Kind.VALUE, sentences, slot, values, MAX_CHOICES)

    def read_back(self, act: Act) -> Prompt:
        ((slot, value),) = act.informs.items()
        return Prompt(Kind.READ_BACK, [self._speaker.agent(act)], act, slot, (value,))

    def instead(self, slots: Sequence[str], asked_for: str | None = None) -> Prompt:
        """Say which wish is the obstacle, and what there is in its place.

        :param slots: The slots of which a change would help, the best first
        :param asked_for: A slot whose alternatives the person has just asked for
        """
        wishes, slot = self._wishes, asked_for or slots[0]
        values, limit = wishes.alternatives(slot), MAX_CHOICES if asked_for else MAX_LISTED
        sentences = []
        if slots[0] in wishes.lacking:
            sentences.append(self.wording.lacking(slots[0], wishes.lacking[slots[0]].words))
        elif not asked_for:
            words = {each: wishes.words(each) for each in wishes.demands}
            kept = {s: w for s, w in words.items() if s not in wishes.domain.details}
            sentences.append(self.wording.no_match(slot, kept))
        sentences.append(
            self.wording.available(slot, self.listed(slot, values, limit) or "nothing")
        )
        sentences.append(wording.INSTEAD if values[:-1].sum() > 1 else wording.WOULD_IT_DO)
        for other in slots[1:2] if not asked_for else ():
            if listed := self.listed(other, wishes.alternatives(other), MAX_LISTED // 2):
                sentences.append(self.wording.other_way(other, listed))
        return self._choice(Kind.INSTEAD, sentences, slot, values, limit)

    def unclear(self, words: Sequence[str]) -> Prompt:
        """Ask about words that fit no slot. If no wish is known yet, hint at what there is."""
        domain, sentences = self._wishes.domain, [self.wording.unclear(words)]
        kinds = [
            slot
            for slot in domain.ask
            if slot not in (*self._vocabulary.measures, *self._vocabulary.truths)
        ]
        slot = domain.lead or next(iter(kinds), None)
        if slot and not self._wishes and (listed := self.listed(slot, self._wishes.values(slot))):
            sentences.append(self.wording.available(slot, listed))
        sentences.append(wording.GO_ON_WITHOUT)
        return Prompt(Kind.UNCLEAR, sentences, Act("confirm_question"))

    def offer(self, row: Mapping[str, str], unchecked: Sequence[str]) -> Prompt:
        caveats = [self.wording.unchecked(unchecked)] if unchecked else []
        sentences = [self.wording.offer(row), *caveats, wording.SHALL_I_BOOK]
        return Prompt(Kind.OFFER, sentences, Act("inform", {**row, BOOKING: AVAILABLE}), offer=row)

    def listed(self, slot: str, values: Mask, limit: int = MAX_LISTED) -> str:
        """Word a slot's values: all of them, a few, or the two ends of a long run of them."""
        if self._is_run(slot, values, limit):
            first, *_, last = self._slots[slot].spelt(values)
            return f"{values[:-1].sum()} choices from {first} to {last}"
        return some_of(self._shortlist(slot, values, limit), int(values[:-1].sum()))

    def _is_run(self, slot: str, values: Mask, limit: int) -> bool:
        measure = self._vocabulary.measures.get(slot)
        is_aimed = slot in self._wishes.lacking or not self._wishes.rows().any()
        # A slot may mix dates with words such as "today", which have no common order.
        is_ordered = measure and len({day.day is None for day in measure.days.values()}) < 2
        return bool(is_ordered) and not is_aimed and values[:-1].sum() > limit

    def _choice(
        self, kind: Kind, sentences: Sequence[Sentence], slot: str, values: Mask, listed: int
    ) -> Prompt:
        # To a request, "no" means that any value will do. To alternatives, it turns them down.
        intent = "request" if kind is Kind.VALUE else "multiple_choice"
        named = [] if self._is_run(slot, values, listed) else self._shortlist(slot, values, listed)
        heard = Act(intent, {}, (slot,), tuple(named))
        return Prompt(
            kind, sentences, heard, slot, tuple(self._shortlist(slot, values, MAX_CHOICES))
        )

    def _shortlist(self, slot: str, values: Mask, limit: int) -> list[str]:
        """Return a few values in their order: the nearest to the wish, if there are too many."""
        index, places = self._slots[slot], np.flatnonzero(values[:-1])
        demand = self._wishes.lacking.get(slot) or self._wishes.demands.get(slot)
        if demand and len(places) > limit:
            aim = np.flatnonzero(demand.likeliest if demand.likeliest.any() else demand.allowed)
            if len(aim):
                distances = np.maximum(aim[0] - places, places - aim[-1]).clip(0)
                places = np.sort(places[np.argsort(distances, kind="stable")[:limit]])
        return [index.values[place] for place in places[:limit]]
