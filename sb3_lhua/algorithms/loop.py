"""``learn``: real dialogs, within a budget, with SB3's callbacks and logs."""

import math
import time
from collections import deque
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from stable_baselines3.common.type_aliases import MaybeCallback
from stable_baselines3.common.utils import configure_logger

from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.logs import read_dialogs
from sb3_lhua.algorithms.epochs import Epochs
from sb3_lhua.callbacks import (
    CoordinatorCallback,
    DialogProgressBar,
    EpochCallback,
    HindsightCallback,
    epoch_callbacks,
)
from sb3_lhua.episodes import Episode, check_fits, replay
from sb3_lhua.q_learning import epsilon_greedy
from sb3_lhua.torch_utils import one_thread

PART_CALLBACKS = {"hindsight": HindsightCallback, "coordinator": CoordinatorCallback}


class DialogDQN(Epochs):
    """DQN for dialogs: a warm start from the rule agent, then an epoch after each real dialog.

    It has no user model and no hindsight; the other five algorithms add those to it.

    :param policy: ``"MlpPolicy"``, or a subclass of ``DialogPolicy``
    :param env: A dialog_gym environment, its id, or a vectorised env of them
    :param device: Where the Q-network lives. At its default size the CPU is the fastest.
    :param settings: The arguments of SB3's ``DQN``, and the other fields of ``Settings``
    :ivar real_dialogs: How many real dialogs the model has learned from in its life
    :ivar k: How much the current epoch plans
    """

    default_dialogs = 150
    saved_progress = (
        *Epochs.saved_progress,
        "entropy",
        "rng",
        "num_timesteps",
        "exploration_rate",
        "_episode_num",
        "_current_progress_remaining",
        "_least_progress_remaining",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._least_progress_remaining = 1.0
        self._last_step = self._last_dialog = math.inf

    def learn(
        self,
        total_timesteps: int | None = None,
        callback: MaybeCallback = None,
        log_interval: int | None = 4,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
        *,
        total_dialogs: int | None = None,
    ) -> Self:
        """Learn until either budget is spent; with neither, for ``default_dialogs``.

        :param total_timesteps: The real steps to take in this call
        :param total_dialogs: The real dialogs to hold in this call, any warm start included
        """
        if total_timesteps is None and total_dialogs is None:
            total_dialogs = self.default_dialogs
        self._set_budget(total_timesteps, total_dialogs, reset_num_timesteps)
        self.real_users.drop_if_disturbed()
        if not self._custom_logger:
            name = tb_log_name or type(self).__name__
            log = self.tensorboard_log and str(self.tensorboard_log)
            self._logger = configure_logger(self.verbose, log, name, reset_num_timesteps)
        total_timesteps = self._total_timesteps
        callback = self._init_callback(callback, progress_bar)

        with one_thread():
            callback.on_training_start(locals(), globals())
            if self.settings.warm_start_log and not self.real_dialogs:
                self._warm_start_from(self.settings.warm_start_log)
            self._catch_up()
            every = log_interval or math.inf
            while self._update_progress():
                logs_before = self._episode_num // every
                if not self._collect(callback):
                    break
                self._after_dialog()
                if self._episode_num // every > logs_before:
                    self.dump_logs()
            callback.on_training_end()
        return self

    def learn_from(self, transcripts: Iterable[Transcript]) -> Self:
        """Count and learn from real dialogs that were held elsewhere, with an epoch for each."""
        dialogs = self._replayed(transcripts)
        self._set_budget(None, len(dialogs), reset_num_timesteps=False)
        if not hasattr(self, "_logger"):
            self._logger = configure_logger()
        self._init_callback(None)
        with one_thread():
            for dialog in dialogs:
                self._take_in_recorded([dialog])
                self._after_dialog()
        return self

    def _set_budget(
        self, steps: int | None, dialogs: int | None, reset_num_timesteps: bool
    ) -> None:
        if self.predict_only:
            raise ValueError("This model was saved with predict_only=True, so it can't learn")
        for name, amount in (("total_timesteps", steps), ("total_dialogs", dialogs)):
            if amount is not None and not (isinstance(amount, Real) and amount >= 0):
                raise ValueError(f"{name} must be a number from 0 up, not {amount!r}")
        if reset_num_timesteps:
            self.num_timesteps = self._episode_num = 0
            self._least_progress_remaining = 1.0
        if reset_num_timesteps or self.ep_info_buffer is None:
            self.ep_info_buffer = deque(maxlen=self._stats_window_size)
            self.ep_success_buffer = deque(maxlen=self._stats_window_size)
        self.start_time, self._num_timesteps_at_start = time.time_ns(), self.num_timesteps
        self._last_step = math.inf if steps is None else self.num_timesteps + steps
        self._last_dialog = math.inf if dialogs is None else self._episode_num + dialogs
        longest = (self.task.max_turns // 2 + 1) * (self._last_dialog - self._episode_num)
        self._total_timesteps = int(min(self._last_step, self.num_timesteps + longest))

    def _update_progress(self) -> bool:
        """Move the schedules on, and return whether any budget is left."""
        counts = ((self.num_timesteps, self._last_step), (self._episode_num, self._last_dialog))
        remaining = min(1 - done / last if done < last else 0.0 for done, last in counts)
        self._current_progress_remaining = remaining
        # A larger budget for a resumed run must not start exploration again.
        self._least_progress_remaining = min(self._least_progress_remaining, remaining)
        self.exploration_rate = self.exploration_schedule(self._least_progress_remaining)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)
        return remaining > 0

    def _init_callback(self, callback: MaybeCallback, progress_bar: bool = False) -> BaseCallback:
        counts_dialogs = self._last_dialog < math.inf
        callback = super()._init_callback(callback, progress_bar and not counts_dialogs)
        given = list(epoch_callbacks(callback))
        own: list[EpochCallback] = [
            kind()
            for name, kind in PART_CALLBACKS.items()
            if name in self.parts and not any(isinstance(hook, kind) for hook in given)
        ]
        if progress_bar and counts_dialogs:
            own.append(DialogProgressBar(int(self._last_dialog - self._episode_num)))
        self._hooks = [*own, *given]
        for hook in own:
            hook.init_callback(self)
        both = CallbackList([*own, callback])
        both.model = self
        return both

    def _collect(self, callback: BaseCallback) -> bool:
        """Talk to the real users until a dialog ends, an epoch is due or the budget is spent.

        Returns whether the callbacks want training to go on.
        """
        users = self.real_users
        callback.on_rollout_start()
        while True:
            if users.observations is None:
                users.open(self.entropy, self.real_dialogs)
            actions, explored = self._choose_actions()
            new_obs, rewards, dones, infos = users.step(actions, explored)
            self._last_obs = users.observations
            self._count_steps(self.n_envs)
            # Dialogs are stored before any callback runs, so that a stop or a save loses none.
            for index in np.flatnonzero(dones).tolist():
                self.take_in(*users.finish(index, self.entropy, self.real_dialogs))
                self._episode_num += 1
            self._update_info_buffer(infos, dones)
            has_budget = self._update_progress()
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            if dones.any() or not has_budget or self._epochs_due():
                callback.on_rollout_end()
                return True

    def _choose_actions(self) -> tuple[np.ndarray, np.ndarray]:
        users = self.real_users
        masks = users.masks()
        if self.in_warm_start:
            is_rule = users.rule_actions()[:, None] == np.arange(len(self.task.actions.names))
            scores, eps = is_rule.astype(float), self.settings.warm_start_eps
            masks = masks if masks is None else masks | is_rule
        else:
            scores, eps = self.q_learner.q_values(users.observations), self.exploration_rate
        return epsilon_greedy(scores, masks, eps, self.rng)

    def _after_dialog(self) -> None:
        if not self._epochs_due():
            for hook in self._hooks:
                hook.on_epoch_end()
        self._catch_up()

    def _replayed(self, transcripts: Iterable[Transcript]) -> list[tuple[Transcript, Episode]]:
        dialogs = []
        for number, transcript in enumerate(transcripts, 1):
            try:
                check_fits(self.task, transcript)
            except ValueError as error:
                raise ValueError(f"Dialog {number} doesn't fit this env: {error}") from None
            dialogs.append((transcript, replay(self.task, transcript, self.settings.use_masks)))
        return dialogs

    def _warm_start_from(self, log: str | Path) -> None:
        if not (transcripts := read_dialogs(log)):
            raise ValueError(f"The warm_start_log {log} holds no dialog")
        self._take_in_recorded(self._replayed(transcripts))

    def _take_in_recorded(self, dialogs: list[tuple[Transcript, Episode]]) -> None:
        for transcript, episode in dialogs:
            self._count_steps(len(episode.actions))
            self.take_in(transcript, episode)
            self._episode_num += 1

    def _count_steps(self, steps: int) -> None:
        self.num_timesteps += steps
        self._untrained_steps += steps
        self._steps_since_sync += steps
