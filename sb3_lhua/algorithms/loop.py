"""The loop inside ``learn``: real dialogs within a budget, and the epochs that they earn."""

import math
import time
from collections import deque
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from stable_baselines3.common.callbacks import CallbackList
from stable_baselines3.common.type_aliases import MaybeCallback, TrainFrequencyUnit

from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.logs import read_dialogs
from sb3_lhua.callbacks import DialogProgressBar, epoch_callbacks
from sb3_lhua.q_learning.exploration import explore
from sb3_lhua.replay.episodes import replay_all

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN


class TrainingLoop:
    """One call to ``learn`` or ``learn_from``. It keeps SB3's counters and callbacks up to date.

    :param steps: The real steps that it may take, or ``None`` for no limit
    :param dialogs: The real dialogs that it may hold, or ``None`` for no limit
    :param reset: Whether SB3's counters start again from zero
    """

    def __init__(
        self, model: "DialogDQN", steps: int | None, dialogs: int | None, reset: bool
    ) -> None:
        if model.predict_only:
            raise ValueError("This model was saved with predict_only=True, so it can't learn")
        for name, amount in (("total_timesteps", steps), ("total_dialogs", dialogs)):
            if amount is not None and not (isinstance(amount, Real) and amount >= 0):
                raise ValueError(f"{name} must be a number from 0 up, not {amount!r}")
        if reset:
            model.num_timesteps = model._episode_num = 0
            model.least_progress_remaining = 1.0
        if reset or model.ep_info_buffer is None:
            model.ep_info_buffer = deque(maxlen=model.settings.stats_window_size)
            model.ep_success_buffer = deque(maxlen=model.settings.stats_window_size)
        model.start_time, model._num_timesteps_at_start = time.time_ns(), model.num_timesteps
        self.model, self.dialogs = model, dialogs
        self.last_step = math.inf if steps is None else model.num_timesteps + steps
        self.last_dialog = math.inf if dialogs is None else model._episode_num + dialogs
        longest = (model.task.max_turns // 2 + 1) * (self.last_dialog - model._episode_num)
        model._total_timesteps = int(min(self.last_step, model.num_timesteps + longest))

    def set_callbacks(self, callback: MaybeCallback, progress_bar: bool = False) -> None:
        """Join the caller's callbacks to the algorithm's own, which they replace if alike."""
        model = self.model
        callback = model._init_callback(callback, progress_bar and self.dialogs is None)
        given = list(epoch_callbacks(callback))
        own = [
            hook
            for hook in model.own_callbacks()
            if not any(isinstance(other, type(hook)) for other in given)
        ]
        if progress_bar and self.dialogs is not None:
            own.append(DialogProgressBar(self.dialogs))
        for hook in own:
            hook.init_callback(model)
        model.hooks = [*own, *given]
        self.callback = CallbackList([*own, callback])
        self.callback.model = model

    def hold_dialogs(self, log_interval: int | None) -> None:
        """Talk with real users until the budget is spent or a callback stops training."""
        model, every = self.model, log_interval or math.inf
        model.real_users.drop_if_disturbed()
        variables = {"self": model, "total_timesteps": model._total_timesteps}
        self.callback.on_training_start(variables, globals())
        if (log := model.settings.warm_start_log) and not model.real_dialogs:
            if not (transcripts := read_dialogs(log)):
                raise ValueError(f"The warm_start_log {log} holds no dialog")
            self.take_in(transcripts, train=model.is_pretrained)
        self._run_due_epochs()
        while self._update_progress():
            logs_before = model._episode_num // every
            if not self._collect():
                break
            self._after_dialog()
            if model._episode_num // every > logs_before:
                model.dump_logs()
        self.callback.on_training_end()

    def take_in(self, transcripts: Iterable[Transcript], train: bool) -> None:
        """Count and store dialogs that were held elsewhere, and run their epochs if ``train``."""
        for transcript, episode in replay_all(self.model.task, transcripts, self.model.settings):
            self._count_steps(len(episode.actions))
            self.model.take_in(transcript, episode)
            if train:
                self._after_dialog()

    def _update_progress(self) -> bool:
        """Move the schedules on, and return whether any budget is left."""
        model = self.model
        counts = ((model.num_timesteps, self.last_step), (model._episode_num, self.last_dialog))
        remaining = min(1 - done / last if done < last else 0.0 for done, last in counts)
        model._current_progress_remaining = remaining
        # A larger budget for a resumed run must not start exploration again.
        model.least_progress_remaining = min(model.least_progress_remaining, remaining)
        model.exploration_rate = model.exploration_schedule(model.least_progress_remaining)
        model.logger.record("rollout/exploration_rate", model.exploration_rate)
        return remaining > 0

    def _collect(self) -> bool:
        """Step until a dialog ends, an epoch is due or the budget is spent.

        Returns whether the callbacks want training to go on.
        """
        model, users, callback = self.model, self.model.real_users, self.callback
        callback.on_rollout_start()
        while True:
            if users.observations is None:
                users.open(model.run_seed, model.real_dialogs)
            actions, explored = self._choose_actions()
            new_obs, rewards, dones, infos = users.step(actions, explored)
            model._last_obs = users.observations
            self._count_steps(model.n_envs)
            # Dialogs are stored before any callback runs, so that a stop or a save loses none.
            for index in np.flatnonzero(dones).tolist():
                model.take_in(*users.finish(index, model.run_seed, model.real_dialogs))
            model._update_info_buffer(infos, dones)
            has_budget = self._update_progress()
            callback.update_locals(locals() | {"self": model})
            if not callback.on_step():
                return False
            if dones.any() or not has_budget or self._epochs_due():
                callback.on_rollout_end()
                return True

    def _choose_actions(self) -> tuple[np.ndarray, np.ndarray]:
        model, users = self.model, self.model.real_users
        settings, dialogs = model.settings, users.env.get_attr("dialog")
        masks = users.masks() if settings.use_masks else None
        if model.in_warm_start or not model.rehearsal.is_ready:
            rule_actions = np.array([model.task.actions.rule_action(d.tracker) for d in dialogs])
            is_rule = rule_actions[:, None] == np.arange(len(model.layout.actions))
            scores, eps = is_rule.astype(float), settings.warm_start_eps
            if masks is not None and model.in_warm_start:
                masks |= is_rule
        else:
            scores, eps = model.q_values(users.observations), model.exploration_rate
        return explore(model, dialogs, users.observations, scores, masks, eps, model.rng)

    def _count_steps(self, steps: int) -> None:
        self.model.num_timesteps += steps
        self.model.untrained_steps += steps
        self.model.steps_since_sync += steps

    def _epochs_due(self) -> int:
        """Return how many epochs the real experience since the last one has earned."""
        model = self.model
        if model.num_timesteps < model.learning_starts or not model.real_dialogs:
            return 0
        if not model.is_pretrained:
            return int(not model.in_warm_start)
        frequency, unit = model.train_freq
        in_steps = unit == TrainFrequencyUnit.STEP
        return (model.untrained_steps if in_steps else model.untrained_dialogs) // frequency

    def _after_dialog(self) -> None:
        if not self._epochs_due():
            for hook in self.model.hooks:
                hook.on_epoch_end()
        self._run_due_epochs()

    def _run_due_epochs(self) -> None:
        """Run the epochs that are due. The first of all pre-trains on the warm start instead."""
        model = self.model
        for left in range(self._epochs_due(), 0, -1):
            model.epoch_steps = model.untrained_steps // left
            if model.is_pretrained:
                model.run_epoch()
                model.epochs += 1
            else:
                for _ in range(model.settings.pretraining_rounds):
                    model.pretrain()
                model.is_pretrained = True
            model.untrained_steps -= model.epoch_steps
            model.untrained_dialogs -= model.untrained_dialogs // left
            for hook in model.hooks:
                hook.on_epoch_end()
