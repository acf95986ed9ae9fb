"""One person's conversation with the assistant."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dialog_gym.acts import Act
from dialog_gym.common.spelling import fold
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from dialog_gym.text.meaning import Meaning, Relation, Signal, Wish
from dialog_gym.text.parser import MAX_TEXT_LENGTH
from dialog_gym.text.speaker import speaker_of
from sb3_lhua.assistant import prompts, wording
from sb3_lhua.assistant.agent import Agent
from sb3_lhua.assistant.prompts import Kind, Prompt
from sb3_lhua.assistant.reply import Reply
from sb3_lhua.assistant.wording import Sentence

if TYPE_CHECKING:
    from sb3_lhua.assistant.assistant import Assistant

# The prompts at which the person has no booking under way.
IDLE = (Kind.OPENING, Kind.NEW_BOOKING)
FRESH_STARTS = (Signal.NEW_BOOKING, Signal.RESTART)


class Conversation:
    """One person's conversation, which ``Assistant.start`` begins.

    :ivar greeting: The agent's opening words, as a ``Reply``
    :ivar words: Everything said so far, as pairs of the speaker ("user" or "agent") and the text
    :ivar booking: The row that the person has agreed to, if any
    :ivar is_over: Whether the conversation has ended, with or without a booking
    """

    def __init__(self, assistant: "Assistant", goal: Goal | None = None) -> None:
        self._assistant, self._domain = assistant, assistant.task.domain
        self._agent = Agent(assistant, goal)
        self._prompt = prompts.OPENING
        self._just_said: list[str] = []
        self.greeting = Reply(speaker_of(self._domain).agent(Act("greeting")))
        self.words = [("agent", self.greeting.text)]
        self.booking: dict[str, str] | None = None
        self.is_over = False

    def say(self, text: str) -> Reply:
        """Take the person's words, and return the agent's reply.

        Once the conversation is over, nothing more is recorded, and the reply says so.
        """
        if not isinstance(text, str):
            raise TypeError(f"A person's words must be a str, not {type(text).__name__}")
        if self.is_over:
            return self._reply([wording.ENDED_BOOKED if self.booking else wording.ENDED])
        if len(text) > MAX_TEXT_LENGTH and text not in self._prompt.choices:
            reply = self._reply(self._ask_again(wording.TOO_LONG))
        else:
            reply = self._reply(self._respond(self._understand(text)))
        self.words += [("user", text[:MAX_TEXT_LENGTH]), ("agent", reply.text)]
        return reply

    def transcript(self, success: bool) -> Transcript | None:
        """Return the dialog for ``learn_from``, or ``None`` if the person has said nothing.

        It has the policy's moves that the person heard, and none of the assistant's own
        questions. A dialog that went on past the task's ``max_turns`` is cut there, and fails.

        :param success: Whether the dialog worked, in the person's judgment
        """
        return self._agent.transcript(success) if len(self.words) > 1 else None

    def _reply(self, sentences: Sequence[Sentence]) -> Reply:
        self._just_said = wording.choose_wordings(sentences, self._just_said)
        text, prompt = " ".join(self._just_said), self._prompt
        if self.is_over:
            return Reply(text, booking=self.booking and dict(self.booking), is_over=True)
        return Reply(
            text, prompt.slot, prompt.choices, dict(prompt.offer) if prompt.offer else None
        )

    def _understand(self, text: str) -> Meaning:
        """Parse a text, and read a bare yes or no as the answer to the last prompt."""
        prompt = self._prompt
        chosen = [each for each in prompt.choices if fold(each) == fold(text)]
        if prompt.slot and chosen:
            return Meaning([Wish(prompt.slot, values=chosen[:1], words=chosen[0])])
        meaning = Meaning.of(self._assistant.parser(text, self._domain, prompt.heard))
        slots = self._agent.wishes.table.slots
        wishes = [wish for wish in meaning.wishes if wish.slot in slots]
        if prompt.slot and all(wish.slot != prompt.slot for wish in wishes):
            if Signal.YES in meaning.signals and len(prompt.choices) == 1:
                wishes.append(Wish(prompt.slot, values=prompt.choices, words=prompt.choices[0]))
            elif Signal.NO in meaning.signals and prompt.kind is Kind.READ_BACK:
                wishes.append(Wish(prompt.slot, Relation.OTHER))
        requests = tuple(slot for slot in meaning.requests if slot in slots)
        return meaning._replace(wishes=wishes, requests=requests)

    def _respond(self, meaning: Meaning) -> Sequence[Sentence]:
        agent, signals = self._agent, meaning.signals
        if Signal.OLD_BOOKING in signals:
            return self._decline_old_booking(meaning)
        if Signal.WITHDRAW in signals and not self._drops_unclear(meaning):
            return self._end()
        if self._prompt.kind is Kind.NEW_BOOKING and signals.isdisjoint(FRESH_STARTS):
            # These may be the details of the old booking, which must not turn into a new one.
            return self._ask_again(wording.OLD_BOOKING)
        has_content = meaning.wishes or meaning.requests or meaning.unclear or meaning.unchecked
        remarks: list[Sentence] = []
        if Signal.RESTART in signals:
            agent.restart()
            if not has_content:
                return self._move_to(prompts.OPENING, wording.FRESH_START)
            self._prompt, remarks = prompts.OPENING, [wording.FRESH_START]
        if Signal.SEVERAL in signals:
            remarks.append(wording.ONE_AT_A_TIME)
        elif not has_content:
            return self._respond_to_signals(meaning)

        agent.take(meaning, self._prompt)
        is_yes = Signal.YES in signals and not (remarks or meaning.requests or meaning.unclear)
        if is_yes and (offer := self._prompt.offer) and agent.still_stands(offer, meaning):
            return self._book()
        answers, prompt = agent.respond(meaning, self._prompt)
        return self._move_to(prompt, *remarks, *answers)

    def _respond_to_signals(self, meaning: Meaning) -> Sequence[Sentence]:
        """Respond to words that state no wish and ask for no slot."""
        agent, kind, signals = self._agent, self._prompt.kind, meaning.signals
        if Signal.WAIT in signals and Signal.NO not in signals:
            return self._ask_again(wording.NO_HURRY)
        if signals == {Signal.QUESTION}:
            return self._ask_again(wording.NO_ANSWER)
        if kind is Kind.OFFER and Signal.YES in signals:
            return self._book()
        if kind in (Kind.OFFER, Kind.CHANGE) and signals & {Signal.OTHERS, Signal.HELP}:
            remarks, prompt = agent.offer_another()
            return self._move_to(prompt, *remarks)
        if Signal.NO in signals and not self._drops_unclear(meaning):
            if kind is Kind.OFFER:
                return self._move_to(prompts.CHANGE, wording.NOT_BOOKED_YET)
            if kind in (Kind.CHANGE, Kind.INSTEAD, Kind.UNCLEAR):
                return [wording.CHANGE_OR_STOP]
        is_first_hello = len(self.words) == 1 and meaning.intent in (None, "greeting")
        if kind in IDLE and (signals or not is_first_hello) and (signals or meaning.intent):
            return self._move_to(agent.next_prompt())
        if self._drops_unclear(meaning):
            return self._move_to(agent.next_prompt())
        if Signal.GO_ON in signals and kind in (Kind.VALUE, Kind.READ_BACK, Kind.CHANGE):
            agent.hurry()
            return self._move_to(agent.next_prompt(self._prompt.slot))
        return self._ask_again(None if signals or meaning.intent else wording.NOT_UNDERSTOOD)

    def _decline_old_booking(self, meaning: Meaning) -> Sequence[Sentence]:
        if not self._agent.wishes:
            return self._move_to(prompts.NEW_BOOKING, wording.OLD_BOOKING)
        if Signal.WITHDRAW in meaning.signals:
            # "Cancel my booking" may be about the one under way, so both readings are served.
            return [wording.OLD_BOOKING, *self._end()]
        prompt = prompts.CHANGE if self._prompt.offer else self._prompt
        return self._move_to(prompt, wording.OLD_BOOKING)

    def _drops_unclear(self, meaning: Meaning) -> bool:
        """Whether the person lets the assistant go on without a wish that it couldn't place."""
        agrees = meaning.signals & {Signal.YES, Signal.GO_ON, Signal.NEVER_MIND}
        return self._prompt.kind is Kind.UNCLEAR and bool(agrees)

    def _move_to(self, prompt: Prompt, *remarks: Sentence) -> list[Sentence]:
        self._prompt = prompt
        return [*remarks, *prompt.sentences]

    def _ask_again(self, remark: Sentence | None = None) -> list[Sentence]:
        question = [wording.PLEASE_CONFIRM] if self._prompt.offer else self._prompt.sentences
        return [remark, *question] if remark else [*question]

    def _end(self) -> list[Sentence]:
        self.is_over = True
        return [wording.NOTHING_BOOKED]

    def _book(self) -> list[Sentence]:
        self.booking, self.is_over = dict(self._prompt.offer or {}), True
        return [self._agent.book(self.booking)]
