"""The Gymnasium environment behind every id."""

import operator
from collections.abc import Sequence
from os import PathLike
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from dialog_gym.acts import Verdict
from dialog_gym.dialogs.actions import Actions
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.observations import Encoder
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.domains import find_domain
from dialog_gym.domains.domain import Domain
from dialog_gym.envs.components import make_actions, make_encoder, make_user
from dialog_gym.envs.rendering import draw_text
from dialog_gym.goals import Goal, split_goals
from dialog_gym.users.base import User
from dialog_gym.users.hypotheses import ScoringUser
from dialog_gym.users.noisy import NoisyUser
from dialog_gym.users.textual import TextUser

MAX_TURNS_LIMIT = 10_000


class DialogEnv(gym.Env[np.ndarray, int]):
    """A user with a hidden goal wants a booking, and the agent has a table to make it from.

    ## Action space
    The space is ``Discrete``, and ``action_names`` lists the actions.

    ## Observation space
    An observation is a ``float32`` vector made from the tracker alone. ``task.encoder.slices``
    names its parts.

    ## Rewards
    With L = ``max_turns``, the last step pays 2L for a success and -L for a failure. Every
    other step pays -1.

    ## Episode end
    The agent says ``thanks`` or ``closing``, the user hangs up, or the agent speaks after L
    utterances. The limit is part of the task, so each of these is ``terminated``.

    ## Info
    ``info`` holds ``is_success``, at reset and on every step.

    ## Reset options
    ``goal`` is an index into the env's goals, or a ``Goal``. ``user`` is a ``User`` who holds
    this one dialog in place of the env's own.

    ## Components of your own
    Besides a name, ``actions``, ``observation`` and ``user`` each take an object, a class, or the
    import path of either, such as ``"my_module:MyUser"``.

    :param domain: A built-in domain's name, a domain file or a ``Domain``
    :param actions: ``"intents"`` for the 11 intents, ``"slots"`` for (intent, slot) pairs, or an
        ``Actions``. A class is called as ``cls(domain)``.
    :param observation: ``"native"``, ``"belief"``, ``"ddq"``, ``"tcbot"`` or an ``Encoder``. A
        class is called as ``cls(domain, max_turns)``.
    :param user: ``"single-act"``, ``"multi-act"``, ``"chatty"``, ``"fickle"``, ``"distracted"``,
        ``"hurried"``, ``"people"`` or a ``User``, which is copied. A class is called as ``cls()``.
    :param max_turns: L, which counts both sides' utterances
    :param goals: ``"all"``, ``"train"``, ``"test"`` or a list of goals
    :param data_dir: A TC-Bot or DDQ data folder, for the two ids that use their data
    :param slot_error_rate: The chance that each slot that the user informs is misheard
    :param slot_error_mode: ``"value"``, ``"slot"``, ``"drop"`` or ``"mixed"``
    :param intent_error_rate: The chance that the user's intent is misheard
    :param text: Whether the user's turns go through text and back, before any noise
    :param render_mode: ``"ansi"``, ``"human"`` or ``"rgb_array"``
    """

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        domain: str | PathLike[str] | Domain | None = None,
        *,
        actions: str | Actions | type[Actions] = "intents",
        observation: str | Encoder | type[Encoder] = "native",
        user: str | User | type[User] = "single-act",
        max_turns: int = 40,
        goals: str | Sequence[Goal] = "all",
        data_dir: str | PathLike[str] | None = None,
        slot_error_rate: float = 0.0,
        slot_error_mode: str = "value",
        intent_error_rate: float = 0.0,
        text: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if not isinstance(max_turns, int | np.integer) or not 2 <= max_turns <= MAX_TURNS_LIMIT:
            raise ValueError(
                f"max_turns must be a whole number from 2 to {MAX_TURNS_LIMIT}, not {max_turns!r}"
            )
        _check_choice("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        _check_choice("text", text, [False, True])
        self.render_mode = render_mode

        domain = find_domain(domain, data_dir)
        encoder = make_encoder(observation, domain, int(max_turns))

        user = make_user(user)
        if text:
            user = TextUser(user)
        channel = ScoringUser if encoder.tracker_class.reads_scores else NoisyUser
        noisy_user = channel(user, slot_error_rate, slot_error_mode, intent_error_rate)
        is_noisy = bool(slot_error_rate or intent_error_rate)
        self.user: User = noisy_user if is_noisy else user

        # The original simulators' ids keep their empty confirm_question while nothing is misheard.
        reads_back = is_noisy or text or observation not in ("ddq", "tcbot")
        self.task = Task(
            domain,
            make_actions(actions, domain, reads_back),
            encoder,
            _select_goals(domain, goals),
            int(max_turns),
        )
        self.action_names = self.task.actions.names
        self.action_space = gym.spaces.Discrete(len(self.action_names))  # type: ignore[assignment]
        self.observation_space = self.task.encoder.space()
        self._dialog: Dialog | None = None
        self._speaker = self.user
        self._last_stepped: Transcript | None = None

    @property
    def dialog(self) -> Dialog:
        """The current dialog, with its ``tracker``, ``goal`` and ``transcript``."""
        if self._dialog is None:
            raise ResetNeeded("There is no dialog yet: call reset() first")
        return self._dialog

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Begin a dialog, and return the observation after the user's opening."""
        super().reset(seed=seed)
        options = options or {}
        if options and (unknown := options.keys() - {"goal", "user"}):
            raise ValueError(f"Unknown reset options {sorted(unknown)}; there are goal and user")
        dialog = Dialog(self.task, self._goal_for(options.get("goal")))
        self._speaker = options.get("user", self.user)
        dialog.hear(self._speaker.open(dialog, self.np_random))
        self._dialog = dialog
        if self.render_mode == "human":
            self.render()
        return dialog.observe(), {"is_success": False}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Say the action's act, and return the result of the user's reply."""
        dialog = self._dialog
        if dialog is None or (transcript := dialog.transcript).success is not None:
            raise ResetNeeded(
                "No dialog is in progress, or it has ended: call reset() to start one"
            )
        if type(action) is not int or not 0 <= action < len(self.action_names):
            action = _index("action", action, len(self.action_names))
        act = dialog.say(action)
        reward = dialog.hear(Verdict.FAILURE if dialog.out_of_turns else self._speaker.reply(act))
        self._last_stepped = transcript
        if self.render_mode == "human":
            self.render()
        success = transcript.success
        return dialog.observe(), reward, success is not None, False, {"is_success": success is True}

    def action_masks(self) -> np.ndarray:
        """Return whether each action can move the dialog on, judged by the tracker alone."""
        return self.task.actions.mask(self.dialog.tracker)

    def rule_action(self) -> int:
        """Return the action that the rule agent would take now."""
        return self.task.actions.rule_action(self.dialog.tracker)

    def last_transcript(self) -> Transcript | None:
        """Return the transcript of the dialog that was stepped last.

        A vectorised env resets as soon as a dialog ends, and this still gives the finished one.
        """
        return self._last_stepped

    def render(self) -> Any:
        """Return the transcript so far as text or as a picture, or print it, by the mode."""
        text = str(self.dialog.transcript)
        if self.render_mode == "human":
            print(text, end="\n\n")
            return None
        return draw_text(text) if self.render_mode == "rgb_array" else text

    def _goal_for(self, choice: Any) -> Goal:
        if choice is None:
            return self.task.draw_goal(self.np_random)
        if isinstance(choice, Goal):
            self.task.domain.check_goal(choice)
            return choice
        return self.task.goals[_index("goal, if not a Goal,", choice, len(self.task.goals))]


def _check_choice(argument: str, choice: Any, options: list[Any]) -> None:
    if choice not in options:
        raise ValueError(f"{argument} must be one of {options}, not {choice!r}")


def _index(what: str, value: Any, count: int) -> int:
    try:
        index = operator.index(value)
    except TypeError:
        index = -1
    if not 0 <= index < count:
        raise ValueError(f"The {what} must be a whole number from 0 to {count - 1}, not {value!r}")
    return index


def _select_goals(domain: Domain, goals: Any) -> tuple[Goal, ...]:
    if isinstance(goals, str):
        chosen = split_goals(domain.goals, goals)
    elif isinstance(goals, Sequence) and all(isinstance(goal, Goal) for goal in goals):
        chosen = tuple(goals)
        for goal in chosen:
            domain.check_goal(goal)
    else:
        raise ValueError(f"goals must be 'all', 'train', 'test' or a list of Goal, not {goals!r}")
    if not chosen:
        raise ValueError(f"goals={goals!r} leaves {domain.name} with no goal")
    return chosen
