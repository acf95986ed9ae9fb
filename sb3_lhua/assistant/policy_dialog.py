"""A conversation as the policy sees it: one value a slot, and only the turns that were heard."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, TICKET, Act
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript, Turn
from dialog_gym.goals import Goal

THANKS = Act("thanks")


class PolicyDialog:
    """Keeps the engine's ``Dialog`` in step with a conversation.

    The assistant clears up doubts and obstacles by itself. All that the person says between two
    of the policy's moves reaches the engine as one act, put as the simulated user would put it.
    """

    def __init__(self, task: Task, goal: Goal | None) -> None:
        self.task, self._dialog = task, Dialog(task, goal)
        self.tracker = self._dialog.tracker
        self._unanswered: Turn | None = None
        self._is_users_turn = True
        self._told: dict[str, str] = {}

    def hear(self, stated: Mapping[str, str], questions: Sequence[str] = ()) -> None:
        """Give the engine the person's reply to the last move, unless it has that already.

        :param stated: All of the person's wishes so far, as values and "don't care"
        """
        if self._is_users_turn:
            self._take(self._reply(stated, questions))

    def propose(self, model: Any, is_needless: Callable[[str], bool]) -> Act | None:
        """Return the policy's next move, or ``None`` past the limit of turns that it knows.

        :param is_needless: Tells the slots that aren't worth a question. If the policy asks for
            one, it is shown the answer "don't care" on a copy of the dialog, and moves again.
        """
        actions, tracker = self.task.actions, self.tracker
        uses_masks = getattr(getattr(model, "settings", None), "use_masks", False)
        while tracker.turn < self.task.max_turns:
            masks = {"action_masks": actions.mask(tracker)} if uses_masks else {}
            observation = self.task.encoder.encode(tracker)
            act = actions.act(
                int(model.predict(observation, deterministic=True, **masks)[0]), tracker
            )
            slot = act.requests[0] if act.intent == "request" and act.requests else None
            if not (slot and tracker.is_open(slot) and is_needless(slot)):
                return act
            tracker = copy.deepcopy(tracker) if tracker is self.tracker else tracker
            tracker.track_agent(act)
            tracker.track_user(Act("inform", {slot: DONTCARE}))
        return None

    def say(self, act: Act) -> None:
        """Record a move that the person will hear, if the task has an action for it."""
        actions = self.task.actions
        if (name := actions.name_of(act)) and not self._is_users_turn:
            self._dialog.say(actions.index[name], act)
            self._unanswered, self._is_users_turn = Turn(name, act, None), True
            if act.intent == "inform" and BOOKING not in act.informs:
                self._told |= act.informs

    def offer(self, row: Mapping[str, str]) -> None:
        """Record the booking of a row. Like the engine's own, it repeats what has been said."""
        filled = self.tracker.filled.items()
        values = {
            slot: value if value == DONTCARE else row.get(slot, value) for slot, value in filled
        }
        self.say(Act("inform", values | {BOOKING: AVAILABLE}))

    def accept(self) -> None:
        """Record the person's yes to the offer."""
        self._take(THANKS)

    def forget_answers(self, still_hold: Callable[[str, str], bool]) -> None:
        """Let go of the agent's answers that the person's later wishes have made untrue."""
        self._told = {slot: value for slot, value in self._told.items() if still_hold(slot, value)}

    def transcript(self, stated: Mapping[str, str], success: bool) -> Transcript:
        """Return the dialog so far as a finished one."""
        so_far, last = self._dialog.transcript, self._unanswered
        opening, turns = so_far.opening, [*so_far.turns]
        if self.tracker.user_act is None and stated:
            opening = self._reply(stated, ())
        if last and success:
            turns.append(last._replace(user=THANKS))
        turns.append(last if last and not success else Turn("thanks", THANKS, None))
        if len(turns) > (most := self.task.max_turns // 2):
            # By the task's rules, the dialog failed when the agent spoke past the limit.
            turns, success = [*turns[:most], turns[most]._replace(user=None)], False
        return Transcript(so_far.goal, opening, turns, success)

    def _take(self, act: Act) -> None:
        self._dialog.hear(act)
        self._unanswered, self._is_users_turn = None, False

    def _reply(self, stated: Mapping[str, str], questions: Sequence[str]) -> Act:
        heard, filled = self.tracker.agent_act, self.tracker.filled
        dropped = [slot for slot in filled if slot not in (BOOKING, TICKET, *self._told)]
        wishes = {**dict.fromkeys(dropped, DONTCARE), **stated}
        news = {slot: value for slot, value in wishes.items() if filled.get(slot) != value}
        news = {
            s: v for s, v in news.items() if v != DONTCARE or s not in (*self._told, *questions)
        }
        asked = tuple(slot for slot in questions if slot not in news)
        if heard is None:
            return Act("request", news, asked or (TICKET,))
        if BOOKING in heard.informs and (news or not asked):
            return Act("deny", news, asked)
        if asked or not (news or heard.intent == "confirm_question"):
            return Act("request", news, asked or (TICKET,))
        return Act("inform", news) if news else Act("confirm_answer")
