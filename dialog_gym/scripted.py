"""Scripted policies that see only the tracker. They are yardsticks: no learner uses them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import gymnasium as gym
import numpy as np

from dialog_gym.acts import BOOKING
from dialog_gym.dialogs.tracker import BookingStatus, Tracker

Policy = Callable[[np.ndarray], int]


@dataclass(frozen=True)
class Script:
    """Ask, answer the user's requests, book, and thank. It suits both action spaces.

    :param questions: How far down the domain's order of asking to go; all the way by default
    :param prompt_until: After the questions, say ``confirm_answer`` ("anything else?") until
        the agent has taken this many turns
    :param answer_first: Answer each request at once, before the remaining questions
    :param offer_choices: Answer with ``multiple_choice``, where the action space has it
    :param rebook: When a booking is denied, prompt for more and book again
    :param read_back: Confirm the user's values ``"never"``, ``"always"``, or ``"in doubt"``:
        when no row matches or the booking was denied
    """

    questions: int | None = None
    prompt_until: int = 0
    answer_first: bool = False
    offer_choices: bool = False
    rebook: bool = False
    read_back: Literal["never", "always", "in doubt"] = "never"

    def policy(self, env: gym.Env) -> Policy:
        """The script as a function of the observation, for the dialogs that ``env`` holds."""
        index = env.get_wrapper_attr("task").actions.index
        base = env.unwrapped

        def choose(observation: np.ndarray) -> int:
            intent, slot = self.move(base.dialog.tracker)  # type: ignore[attr-defined]
            # The closest action that the space has. With no way to answer, give up.
            names = (f"{intent}({slot})", intent, f"inform({slot})", "thanks")
            return next(index[name] for name in names if name in index)

        return choose

    def move(self, tracker: Tracker) -> tuple[str, str]:
        """The next intent, and its slot if it has one."""
        is_booked = tracker.booking == tracker.filled and bool(tracker.booking)
        is_denied = is_booked and tracker.booking_status == BookingStatus.DENIED
        in_doubt = self.read_back == "in doubt" and (is_denied or not tracker.rows)
        if tracker.unconfirmed and (in_doubt or self.read_back == "always"):
            return "confirm_question", ""
        if not (self.answer_first and tracker.pending):
            for slot in tracker.domain.ask[: self.questions]:
                if tracker.is_open(slot):
                    return "request", slot
            if tracker.turn // 2 < self.prompt_until:
                return "confirm_answer", ""
        for slot in tracker.pending:
            can_offer = self.offer_choices and tracker.options(slot)
            return "multiple_choice" if can_offer else "inform", slot
        if not is_booked:
            return "inform", BOOKING
        return "confirm_answer" if is_denied and self.rebook else "thanks", ""


class Score(NamedTuple):
    """Means over dialogs. ``steps`` counts the agent's turns."""

    success: float
    total_reward: float
    steps: float


def score(env: gym.Env, policy: Policy, dialogs: int, seed: int = 0) -> Score:
    """Hold dialogs with the goals in rotation."""
    goals = len(env.get_wrapper_attr("task").goals)
    successes, total_reward, steps = 0, 0.0, 0
    for number in range(dialogs):
        observation, info = env.reset(
            seed=None if number else seed, options={"goal": number % goals}
        )
        done = False
        while not done:
            observation, reward, terminated, truncated, info = env.step(policy(observation))
            done = terminated or truncated
            total_reward += float(reward)
            steps += 1
        successes += info["is_success"]
    return Score(successes / dialogs, total_reward / dialogs, steps / dialogs)
