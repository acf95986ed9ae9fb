"""Deciding what to say next: the policy's move where that serves the person, and else our own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dialog_gym.acts import BOOKING, Act
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from dialog_gym.text.meaning import Meaning, Signal
from dialog_gym.text.reading.vocabulary import vocabulary_of
from dialog_gym.text.speaker import speaker_of
from sb3_lhua.assistant import prompts, wording
from sb3_lhua.assistant.choosing import choose_row, with_details
from sb3_lhua.assistant.policy_dialog import PolicyDialog
from sb3_lhua.assistant.prompts import MAX_CHOICES, MAX_LISTED, Kind, Prompt, Prompter
from sb3_lhua.assistant.wishes import Wishes
from sb3_lhua.assistant.wording import Sentence

if TYPE_CHECKING:
    from sb3_lhua.assistant.assistant import Assistant

MAX_UNCHECKED = 5


class Agent:
    """The agent's side of one conversation.

    :ivar wishes: What the person wants so far
    """

    def __init__(self, assistant: "Assistant", goal: Goal | None) -> None:
        self._assistant, self._domain = assistant, assistant.task.domain
        self._policy = PolicyDialog(assistant.task, goal)
        self.restart()

    def restart(self) -> None:
        """Forget all that the person has wished for."""
        self.wishes = Wishes(self._domain)
        self._prompter = Prompter(self.wishes)
        self._last_offer: Mapping[str, str] = {}
        self._offered_rows: set[int] = set()
        self._open_questions: dict[str, None] = {}
        self._unchecked: list[str] = []
        self._is_hurried = False

    def hurry(self) -> None:
        """Ask for nothing more than a booking needs, since the person has nothing to add."""
        self._is_hurried = True
        self.wishes.unsure.clear()

    def take(self, meaning: Meaning, prompt: Prompt) -> None:
        """Take in what the person has said in reply to a prompt."""
        is_lacking = prompt.slot in self.wishes.lacking
        asked = prompt.slot if prompt.kind is not Kind.INSTEAD or is_lacking else None
        self.wishes.add(meaning.wishes, self._last_offer, asked)
        unchecked = dict.fromkeys([*self._unchecked, *meaning.unclear, *meaning.unchecked])
        self._unchecked = [*unchecked][-MAX_UNCHECKED:]
        if meaning.wishes and Signal.OTHERS not in meaning.signals:
            self._offered_rows.clear()
        self._policy.forget_answers(self._is_possible)

    def respond(self, meaning: Meaning, prompt: Prompt) -> tuple[list[Sentence], Prompt]:
        """Return the answers to the person's questions, and the prompt that follows them."""
        questions, offer = meaning.requests, prompt.offer
        wants_others = bool(meaning.signals & {Signal.OTHERS, Signal.HELP})
        # Whoever only asks "What days are there?" is about to choose one.
        is_choosing = bool(questions) and questions[-1] in self._domain.ask and not meaning.wishes
        browsed = questions[-1] if is_choosing else None
        if meaning.unclear:
            self._open_questions |= dict.fromkeys(questions)
            return [], self._prompter.unclear(meaning.unclear[:MAX_UNCHECKED])
        if obstacles := self.wishes.obstacles():
            return [], self._prompter.instead(obstacles, browsed)
        if offer and self.still_stands(offer, meaning):
            if questions and not (wants_others and browsed):
                answers = [self._tell(slot, offer.get(slot)) for slot in questions]
                return answers, replace(prompt, sentences=[wording.SHALL_I_BOOK])
            if Signal.OTHERS in meaning.signals and not browsed:
                return self.offer_another()
        limit = MAX_LISTED if meaning.wishes else MAX_CHOICES
        answers = [self._answer(slot, limit) for slot in questions if slot != browsed]
        if browsed:
            values = self.wishes.values(browsed)
            if values.sum() < 2 and (wants_others or prompt.kind is Kind.CHANGE):
                values = self.wishes.alternatives(browsed)
            if values[:-1].sum() > 1:
                self._open_questions[browsed] = None
                return answers, self._prompter.which(browsed, values)
            answers.append(self._answer(browsed, limit))
        return answers, self.next_prompt(prompt.slot)

    def next_prompt(self, asked: str | None = None) -> Prompt:
        """Return the next question, or an offer.

        :param asked: The slot that the last prompt asked about
        """
        wishes, policy = self.wishes, self._policy
        if obstacles := wishes.obstacles():
            return self._prompter.instead(obstacles)
        for slot in [*wishes.unsure]:
            if (values := wishes.alternatives(slot))[:-1].any():
                return self._prompter.ask(slot, values)
            del wishes.unsure[slot]
        if asked and asked in wishes.demands and self._is_worth_asking(asked):
            return self._prompter.which(asked, wishes.values(asked))
        if asked in self._domain.details and self._is_hurried and self._is_worth_asking(asked):
            return self._prompter.ask(asked)

        policy.hear(wishes.stated(), [*self._open_questions])
        move = policy.propose(self._assistant.model, lambda slot: not self._is_worth_asking(slot))
        if move and (prompt := self._as_prompt(move)):
            return prompt
        # The policy's booking waits for the basic slots. In place of a move that would tell the
        # person nothing, any slot that the policy could have asked for is asked.
        is_booking = move is not None and BOOKING in move.informs and not self._unchecked
        optional = [] if is_booking else self._domain.ask
        slots = [*self._domain.basic, *wishes.demands, *self._domain.details, *optional]
        for slot in sorted(set(slots), key=[*wishes.table.slots].index):
            if self._is_worth_asking(slot):
                return self._ask(slot)
        return self._offer(choose_row(wishes, self._last_offer, ()))

    def still_stands(self, offer: Mapping[str, str], meaning: Meaning) -> bool:
        """Whether an offer is still the one to make, after the wishes in the reply to it."""
        if not meaning.wishes:
            return True
        if self.wishes.unsure or self.wishes.obstacles():
            return False
        number = choose_row(self.wishes, offer, ())
        return number is not None and self._row(number) == offer

    def offer_another(self) -> tuple[list[Sentence], Prompt]:
        """Offer a row that meets the same wishes and hasn't been offered, if there is one."""
        number = choose_row(self.wishes, self._last_offer, self._offered_rows)
        if number is None:
            return [wording.NO_OTHER_ROW], prompts.CHANGE
        return [], self._offer(number)

    def book(self, row: Mapping[str, str]) -> Sentence:
        self._policy.accept()
        return self._prompter.wording.booked(row)

    def transcript(self, success: bool) -> Transcript:
        return self._policy.transcript(self.wishes.stated(), success)

    def _is_possible(self, slot: str, value: str) -> bool:
        return bool(self.wishes.values(slot)[self.wishes.table.slots[slot].place(value)])

    def _is_worth_asking(self, slot: str) -> bool:
        if slot in self._domain.details:
            return self.wishes.matters(slot)
        is_chosen = slot in self._domain.ask and not self._is_hurried
        # After an offer, an objection leads straight to the next one.
        return (
            is_chosen and self.wishes.matters(slot) and (not self._last_offer or self._is_new(slot))
        )

    def _is_new(self, slot: str) -> bool:
        """Whether the value that was last offered for a slot can no longer be had."""
        return not self._is_possible(slot, self._last_offer.get(slot, ""))

    def _as_prompt(self, move: Act) -> Prompt | None:
        """Return the policy's move as a prompt, if it is a question that is worth asking."""
        slot = next(iter([*move.requests, *move.informs]), None)
        if slot not in self.wishes.table.slots:
            return None
        if move.intent == "confirm_question" and not self._is_hurried:
            if move.informs[slot] == self.wishes.single(slot):
                self._policy.say(move)
                return self._prompter.read_back(move)
        elif move.intent == "request" and self._is_worth_asking(slot):
            return self._ask(slot)
        elif move.options and self._is_worth_asking(slot):
            prompt = self._prompter.which(slot, self.wishes.values(slot))
            self._policy.say(move._replace(options=prompt.choices))
            return prompt
        return None

    def _ask(self, slot: str) -> Prompt:
        self._policy.say(Act("request", {}, (slot,)))
        return self._prompter.ask(slot)

    def _answer(self, slot: str, limit: int) -> Sentence:
        """Answer a question as far as the wishes so far allow, naming at most ``limit`` values."""
        values = self.wishes.values(slot)
        if values.sum() == 1 or not values[:-1].any():
            known = self.wishes.table.slots[slot].spelt(values)
            return self._tell(slot, known[0] if known else None)
        self._open_questions[slot] = None
        is_ordered = slot in vocabulary_of(self._domain).measures
        if slot in self._domain.ask or is_ordered or limit == MAX_CHOICES >= values.sum():
            return self._prompter.wording.available(
                slot, self._prompter.listed(slot, values, limit)
            )
        return self._prompter.wording.depends(slot)

    def _tell(self, slot: str, value: str | None) -> Sentence:
        self._open_questions.pop(slot, None)
        if value is None:
            return self._prompter.wording.unlisted(slot)
        self._record_answers({slot: value})
        return speaker_of(self._domain).agent(Act("inform", {slot: value}))

    def _record_answers(self, answers: Mapping[str, str]) -> None:
        stated = self.wishes.stated()
        waiting = [slot for slot in answers if not self.wishes.single(slot)]
        for at, slot in enumerate(waiting):
            self._policy.hear(stated, waiting[at:])
            self._policy.say(Act("inform", {slot: answers[slot]}))

    def _row(self, number: int) -> dict[str, str]:
        return with_details(self.wishes.table.row(number), self.wishes)

    def _offer(self, number: int | None) -> Prompt:
        assert number is not None
        self._last_offer = row = self._row(number)
        self._offered_rows.add(number)
        # The offer shows the whole row, and so answers the questions that were left open.
        self._record_answers({slot: row[slot] for slot in self._open_questions if slot in row})
        self._open_questions.clear()
        self._policy.hear(self.wishes.stated())
        self._policy.offer(row)
        return self._prompter.offer(row, self._unchecked)
