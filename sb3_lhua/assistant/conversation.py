"""One person's conversation with the assistant."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dialog_gym.acts import BOOKING, DONTCARE, Act
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.transcript import Transcript, Turn
from dialog_gym.goals import Goal
from dialog_gym.text import catalogue
from dialog_gym.text.conventions import understand
from dialog_gym.text.parser import parse
from dialog_gym.text.speaker import speaker_of
from sb3_lhua.assistant.reply import Reply

if TYPE_CHECKING:
    from sb3_lhua.assistant.assistant import Assistant


class Conversation:
    """One person's conversation, which ``Assistant.start`` begins.

    :ivar greeting: The agent's opening words
    :ivar words: Everything said so far, as pairs of the speaker ("user" or "agent") and the text
    :ivar booking: The row that the person has agreed to, if any
    :ivar is_over: Whether the conversation has ended
    """

    def __init__(self, assistant: "Assistant", goal: Goal | None = None) -> None:
        self._assistant = assistant
        self._dialog = Dialog(assistant.task, goal)
        self._speaker = speaker_of(assistant.task.domain)
        self.greeting = self._last = Reply(self._speaker.agent(Act("greeting")))
        self.words = [("agent", self.greeting.text)]
        self.booking: dict[str, str] | None = None
        self.is_over = False

    def say(self, text: str) -> Reply:
        """Take the person's words, and return the agent's reply."""
        if not self.is_over:
            self._last = self._respond(text)
            self.booking, self.is_over = self._last.booking, self._last.is_over
            self.words += [("user", text), ("agent", self._last.text)]
        return self._last

    def transcript(self, success: bool) -> Transcript | None:
        """Return the dialog as the policy had it, or ``None`` if nothing was said."""
        so_far, task = self._dialog.transcript, self._dialog.task
        if self._dialog.tracker.user_act is None:
            return None
        turns = [*so_far.turns[: task.max_turns // 2], Turn("thanks", Act("thanks"), None)]
        return Transcript(so_far.goal, so_far.opening, turns, success)

    def _respond(self, text: str) -> Reply:
        dialog, tracker = self._dialog, self._dialog.tracker
        said = parse(text, tracker.domain, tracker.agent_act)
        if self._last.offer and said == Act("confirm_answer"):
            dialog.hear(Act("thanks"))
            return Reply("It is booked. Goodbye!", booking=self._last.offer, is_over=True)
        if said == Act("closing"):
            return Reply("Nothing is booked. Goodbye!", is_over=True)
        if not (act := understand(text, tracker)):
            return replace(self._last, text="Sorry, I didn't understand that.")
        if obstacles := catalogue.obstacles(act, tracker):
            return Reply(" ".join(obstacles))
        dialog.hear(act)
        act = dialog.say(self._action())
        if BOOKING in act.informs and tracker.rows:
            database = tracker.domain.database
            row = {**tracker.filled, **database.rows[database.numbers(tracker.rows)[0]]}
            row = {s: v for s, v in row.items() if v != DONTCARE and s != BOOKING}
            return Reply(f"I can offer {self._speaker.values(row)}. Shall I book it?", offer=row)
        slot = act.requests[0] if act.requests else None
        choices = slot and (tracker.domain.details.get(slot) or tracker.options(slot))
        return Reply(self._speaker.agent(act), slot, choices or ())

    def _action(self) -> int:
        model, dialog = self._assistant.model, self._dialog
        actions = dialog.task.actions
        if dialog.tracker.turn >= dialog.task.max_turns:
            return actions.rule_action(dialog.tracker)
        uses_masks = getattr(getattr(model, "settings", None), "use_masks", False)
        masks = {"action_masks": actions.mask(dialog.tracker)} if uses_masks else {}
        action = int(model.predict(dialog.observe(), deterministic=True, **masks)[0])
        act = actions.act(action, dialog.tracker)
        return action if act.informs or act.requests else actions.rule_action(dialog.tracker)
