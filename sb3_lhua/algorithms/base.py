"""What every algorithm here shares: real dialogs, DQN's update and SB3's interface."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
import torch as th
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import (
    GymEnv,
    MaybeCallback,
    TrainFreq,
    TrainFrequencyUnit,
)
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule, configure_logger
from stable_baselines3.dqn.policies import DQNPolicy

from dialog_gym.common.formats import validated
from dialog_gym.dialogs.task import Task, check_same_signature
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from sb3_lhua import settings as defaults
from sb3_lhua.algorithms.head_start import carry_over_q_network, take_head_start
from sb3_lhua.algorithms.loop import TrainingLoop
from sb3_lhua.algorithms.real_users import RealUsers, as_vec_env
from sb3_lhua.callbacks import EpochCallback
from sb3_lhua.planning.hindsight import Hindsight
from sb3_lhua.planning.rehearsal import Rehearsal
from sb3_lhua.q_learning.averaging import WeightAverage
from sb3_lhua.q_learning.exploration import epsilon_greedy
from sb3_lhua.q_learning.layout import Layout
from sb3_lhua.q_learning.policy import DialogPolicy, build_policy
from sb3_lhua.q_learning.update import sync_target, train_q_network
from sb3_lhua.q_learning.usefulness import Uselessness
from sb3_lhua.replay.buffers import MixedReplayBuffer, build_buffer
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.replay.goal_inference import InferredGoals
from sb3_lhua.saving import models
from sb3_lhua.saving.archive import Location
from sb3_lhua.saving.env_spec import env_spec_of
from sb3_lhua.state import Stateful
from sb3_lhua.torch_utils import one_thread, seeded_by
from sb3_lhua.user_model import UserNetwork, modelled_slots

FIRST_RATE, LEAST_RATE, UPDATES_TO_HALF_RATE = 5e-3, 1e-4, 1000
ROUNDS_WITHOUT_PLANNING = 4
HEAD_START_ROUNDS = 40
# Progress rewards speed up the first dialogs, but would bias the final policy. So they fade out.
UPDATES_WITH_PROGRESS = 5000


class DialogDQN(Stateful, DQN):
    """DQN for dialogs: a warm start from the rule agent, then an epoch after each real dialog.

    It has no user model and no hindsight. The other algorithms add those to it.

    :param policy: ``"MlpPolicy"``, or a subclass of ``DialogPolicy``
    :param env: A dialog_gym environment, its id, or a vectorised env of them
    :param device: Where the Q-network lives. At its default size the CPU is the fastest.
    :param settings: The arguments of SB3's ``DQN``, and the other fields of ``Settings``
    :ivar real_dialogs: How many real dialogs the model has learned from in its life
    :ivar k: How much the current epoch plans
    """

    #: The settings that the algorithm takes. A subclass extends this class to add its own.
    Settings: ClassVar[type[defaults.Settings]] = defaults.Settings
    policy_aliases: ClassVar = {"MlpPolicy": DialogPolicy}
    default_dialogs = 150
    default_k = 0
    saved: ClassVar[tuple[str, ...]] = (
        *("real_dialogs", "epochs", "k", "is_pretrained", "last_outcome", "run_seed", "rng"),
        *("untrained_dialogs", "untrained_steps", "steps_since_sync", "exploration_rate"),
        *("num_timesteps", "_episode_num", "_n_updates", "hindsight", "replay_buffer"),
        *("rehearsal", "weight_average", "inferred_goals"),
        *("_current_progress_remaining", "least_progress_remaining"),
    )

    settings: Any
    train_freq: Any
    replay_buffer: MixedReplayBuffer
    #: The arguments that the model's class was called with, which ``load`` passes again.
    arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model = super().__new__(cls)
        model.arguments = args[2:], kwargs
        return model

    def __init__(
        self,
        policy: str | type[DQNPolicy],
        env: GymEnv | str | None,
        *,
        device: th.device | str = "cpu",
        _init_setup_model: bool = True,
        **settings: Any,
    ) -> None:
        checked = self.check_settings(settings)
        super().__init__(policy, None, device=device, _init_setup_model=False)  # type: ignore[arg-type]
        self.adopt_settings(checked)
        # With no seed, NumPy's global generator gives one, so that SB3's set_random_seed holds.
        self.run_seed = int(np.random.randint(2**31)) if self.seed is None else self.seed  # noqa: NPY002
        self.exploration_rate = self.exploration_initial_eps
        self.k = self.default_k if checked.k is None else checked.k
        self.real_dialogs = self.epochs = 0
        self.is_pretrained, self.predict_only = not checked.pretraining_rounds, False
        self.last_outcome = (False, 0.0)
        self.rehearsal, self.inferred_goals = Rehearsal(), InferredGoals()
        self.user_slots: list[str] = []
        self.signature: dict[str, Any] = {}
        self.env_spec: dict[str, Any] | None = None
        self.included: set[str] = set()
        self.untrained_dialogs = self.untrained_steps = self.steps_since_sync = self.epoch_steps = 0
        self.least_progress_remaining = 1.0
        self._real_users: RealUsers | None = None
        self.hooks: list[EpochCallback] = []
        self._logger = Logger(None, [])
        if env is not None:
            self.set_env(env)
            self.user_slots = modelled_slots(self.task, checked.sees_goals)
        if _init_setup_model:
            self._setup_model()
            take_head_start(self)

    # The steps that an algorithm overrides

    def build_components(self) -> None:
        """Build what the algorithm needs besides its policy and buffer. ``load`` calls this too."""
        delta, quota = self.settings.delta, self.settings.stitches_per_failure
        self.weight_average = WeightAverage(self.settings.averaged_steps)
        self.hindsight = Hindsight(delta, quota, self.make_rng("hindsight"))

    def own_callbacks(self) -> list[EpochCallback]:
        """Return the callbacks that are part of the algorithm, and so run whenever it learns."""
        return []

    def take_in(self, transcript: Transcript, episode: Episode) -> None:
        """Count a real dialog, and store it."""
        self.replay_buffer.add_episodes([episode], simulated=False)
        if not self.settings.sees_goals:
            self.inferred_goals.add(episode.goal, self.task.domain, self.rng)
        self.real_dialogs += 1
        self.untrained_dialogs += 1
        self._episode_num += 1
        self.last_outcome = (bool(episode.success), float(episode.rewards.sum()))
        self.logger.record("dialog/real_dialogs", self.real_dialogs)
        self.notify_dialogs([episode], simulated=False)

    def pretrain(self) -> None:
        """Take one round of training on the warm start's dialogs."""
        self.train_and_sync()

    def carry_over(self, source: "DialogDQN") -> None:
        """Carry over what is general in another model."""
        carry_over_q_network(self, source)

    def prepare(self) -> None:
        """Learn what a head start has to teach, before any real dialog."""
        for _ in range(HEAD_START_ROUNDS if self.replay_buffer.size() else 0):
            self.train_and_sync()

    def run_epoch(self) -> None:
        """Learn from what the latest real dialog has added."""
        self.notify_planning_start()
        with self.weight_average.training(self.q_net):
            for _ in range(self.settings.rounds):
                self.train_and_sync()

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        """Take gradient steps on the Q-network."""
        if gradient_steps <= 0:
            return
        self._update_learning_rate(self.policy.optimizer)
        share_left = max(0.0, 1 - self._n_updates / UPDATES_WITH_PROGRESS)
        self.replay_buffer.progress_weight = self.settings.progress_weight * share_left
        self.policy.set_training_mode(True)
        with one_thread():
            self.logger.record("train/loss", train_q_network(self, gradient_steps, batch_size))
        self.policy.set_training_mode(False)
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")

    # What those steps can call

    def train_and_sync(self) -> None:
        """Take one round's gradient steps, and sync the target network whenever that is due."""
        sweep = math.ceil(self.replay_buffer.size() / self.batch_size)
        steps = {"sweep": sweep, -1: self.epoch_steps}.get(self.gradient_steps, self.gradient_steps)
        at_once = self.settings.steps_per_sync or max(steps, 1)
        for done in range(0, steps, at_once):
            self.train(some := min(at_once, steps - done), self.batch_size)
            self.weight_average.update(some, self._n_updates)
            if self.steps_since_sync >= self.target_update_interval:
                sync_target(self)
                self.steps_since_sync = 0

    def notify_dialogs(self, episodes: list[Episode], simulated: bool) -> None:
        """Tell the callbacks of dialogs that have gone into the buffer."""
        self.replay_buffer.note_outcomes(episodes)
        for hook in self.hooks:
            hook.on_dialogs(episodes, simulated)

    def notify_planning_start(self) -> None:
        """Let the callbacks set ``k``."""
        for hook in self.hooks:
            hook.on_planning_start()
        self.logger.record("dialog/k", self.k)

    def make_rng(self, name: str) -> np.random.Generator:
        """Return a generator for one component, which the model's seed and the name determine."""
        return np.random.default_rng([self.run_seed, zlib.crc32(name.encode())])

    @th.inference_mode()
    def q_values(self, observations: np.ndarray) -> np.ndarray:
        """Return the Q-values of a batch of observations."""
        return self.q_net(th.as_tensor(observations, device=self.device)).cpu().numpy()

    @property
    def real_users(self) -> RealUsers:
        """The env, as the training loop steps it."""
        if self._real_users is None:
            raise ValueError("The model has no env: pass env= to load(), or call set_env()")
        return self._real_users

    @property
    def task(self) -> Task:
        """The env's rules, table and goals: everything but how its user behaves."""
        return self.real_users.task

    @property
    def goals(self) -> Sequence[Goal]:
        """The goals to plan on: the env's, or those inferred from real dialogs."""
        return self.task.goals if self.settings.sees_goals else self.inferred_goals.goals

    @property
    def user_model(self) -> UserNetwork | None:
        """The learned user, for ``dialog_gym.LearnedUser``, if the algorithm has one."""
        return None

    @property
    def in_warm_start(self) -> bool:
        """Whether the rule agent holds the next real dialog."""
        settings = self.settings
        has_other_start = settings.warm_start_log or settings.start_from
        return not has_other_start and self.real_dialogs < settings.warm_start_dialogs

    # SB3's interface

    save = models.save
    save_replay_buffer = models.save_replay_buffer
    load_replay_buffer = models.load_replay_buffer
    set_parameters = models.set_parameters

    @classmethod
    def load(cls, path: Location, *args: Any, **kwargs: Any) -> Self:
        """Load a model, as the class that saved it. It needs an ``env`` only to learn.

        It takes SB3's arguments. Further keywords, and ``custom_objects``, change settings.
        """
        return models.load(cls, path, *args, **kwargs)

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
        """Learn until either budget is spent. With neither, hold ``default_dialogs`` dialogs.

        :param total_timesteps: The real steps to take in this call
        :param total_dialogs: The real dialogs to hold in this call, any warm start included
        """
        if total_timesteps is None and total_dialogs is None:
            total_dialogs = self.default_dialogs
        loop = TrainingLoop(self, total_timesteps, total_dialogs, reset_num_timesteps)
        if not self._custom_logger:
            log, name = self.tensorboard_log, tb_log_name or type(self).__name__
            self._logger = configure_logger(
                self.verbose, log and str(log), name, reset_num_timesteps
            )
        loop.set_callbacks(callback, progress_bar)
        with one_thread():
            loop.hold_dialogs(log_interval)
        return self

    def learn_from(self, transcripts: Iterable[Transcript]) -> Self:
        """Count and learn from real dialogs that were held elsewhere, with an epoch for each."""
        loop = TrainingLoop(self, None, 0, reset=False)
        loop.set_callbacks(None)
        with one_thread():
            loop.take_in(transcripts, train=True)
        return self

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        """Return the action for an observation, or for each of a batch. Training is unaffected.

        :param action_masks: The env's ``action_masks()``; needed if trained with ``use_masks``
        """
        observations = np.array(observation, np.float32)
        shape = self.observation_space.shape
        if observations.shape[-1:] != shape or observations.ndim > 2:
            raise ValueError(f"The observation must have shape {shape}, not {observations.shape}")
        if self.settings.use_masks and action_masks is None:
            raise ValueError(
                "This model was trained with masks: pass action_masks=env.unwrapped.action_masks(),"
                " and evaluate with sb3-contrib's maskable evaluate_policy or MaskableEvalCallback"
            )
        with one_thread():
            q_values = self.q_values(np.atleast_2d(observations))
        eps = 0 if deterministic else self.exploration_rate
        actions, _ = epsilon_greedy(q_values, action_masks, eps, self._predict_rng)
        return actions.reshape(observations.shape[:-1]), state

    def set_env(self, env: GymEnv | str, force_reset: bool = True) -> None:
        """Go on with another env that has the same slots and actions, in a new dialog."""
        vec_env = as_vec_env(env)
        if not force_reset and self._real_users is not None and vec_env is self.env:
            return
        real_users = RealUsers(vec_env, self.settings)
        signature = real_users.task.signature()
        check_same_signature({"the model": self.signature, "the env": signature})
        self.env, self.n_envs, self._real_users = vec_env, vec_env.num_envs, real_users
        self.signature, self.env_spec = signature, env_spec_of(vec_env)
        self.observation_space, self.action_space = vec_env.observation_space, vec_env.action_space

    def set_random_seed(self, seed: int | None = None) -> None:
        """Reseed all that the model draws from now on. Global generators are left alone."""
        if seed is not None:
            self.run_seed = int(seed)
            self.rng, self._predict_rng = self.make_rng("acting"), self.make_rng("predict")
            for name, component in vars(self).items():
                if isinstance(component, Stateful) and hasattr(component, "rng"):
                    component.rng = self.make_rng(name)

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            "collect_rollouts is refused, since this algorithm stores whole dialogs. "
            "Call learn(total_dialogs=1, reset_num_timesteps=False) in your loop instead."
        )

    @classmethod
    def check_settings(cls, arguments: Mapping[str, Any]) -> defaults.Settings:
        """Return the settings that these arguments give, or raise a ``ValueError`` naming one."""
        settings = validated(cls.Settings, defaults.without_numpy(dict(arguments)), "setting")
        if settings.k and not cls.default_k:
            raise ValueError(f"k={settings.k} is refused: {cls.__name__} does not plan")
        if settings.rounds is None and (settings.k == 0 or not cls.default_k):
            settings = settings.model_copy(update={"rounds": ROUNDS_WITHOUT_PLANNING})
        if not issubclass(settings.replay_buffer_class or MixedReplayBuffer, MixedReplayBuffer):
            raise ValueError("replay_buffer_class must be MixedReplayBuffer or a subclass of it")
        return settings

    def __setattr__(self, name: str, value: Any) -> None:
        """Let a setting that is assigned to, as in ``model.batch_size = 32``, take effect."""
        if name not in defaults.ATTRIBUTES or "settings" not in vars(self):
            super().__setattr__(name, value)
        elif name in defaults.LIVE:
            self.adopt_settings(self.check_settings(dict(self.settings) | {name: value}))
        elif value != getattr(self.settings, name):
            advice = "" if name in defaults.FIXED else f": save it, and pass {name}= to load()"
            raise ValueError(f"{name} can't be changed on a model that has been built{advice}")

    def __getstate__(self) -> dict[str, Any]:
        """Leave the callbacks and the open log files out of copies and pickles."""
        return vars(self) | {"hooks": [], "_logger": Logger(None, []), "_custom_logger": False}

    def adopt_settings(self, settings: defaults.Settings) -> None:
        """Take settings, and set the attributes and schedules that SB3 reads."""
        own = {name: getattr(settings, name) for name in defaults.DQNSettings.model_fields}
        own |= {name: own[name] or {} for name in ("policy_kwargs", "replay_buffer_kwargs")}
        count, unit = (
            own["train_freq"]
            if isinstance(own["train_freq"], tuple)
            else (own["train_freq"], "step")
        )
        vars(self).update(
            own, settings=settings, train_freq=TrainFreq(count, TrainFrequencyUnit(unit))
        )
        rate = self._falling_rate if self.learning_rate is None else self.learning_rate
        self.lr_schedule = FloatSchedule(rate)
        start, end = self.exploration_initial_eps, self.exploration_final_eps
        fraction = self.exploration_fraction
        self.exploration_schedule = (
            LinearSchedule(start, end, fraction) if fraction else FloatSchedule(end)
        )

    def _falling_rate(self, progress_remaining: float) -> float:
        """The default learning rate. It ignores the budget, so that a resumed run is exact."""
        return max(FIRST_RATE / (1 + self._n_updates / UPDATES_TO_HALF_RATE), LEAST_RATE)

    def _setup_model(self) -> None:
        """Unlike SB3's, this leaves the global generators and the settings as they are."""
        self.rng, self._predict_rng = self.make_rng("acting"), self.make_rng("predict")
        self.layout = Layout(self.signature)
        self.uselessness = Uselessness(self.layout).to(self.device)
        self.replay_buffer = build_buffer(self)
        with seeded_by(self.make_rng("policy")):
            self.policy = build_policy(self)
            self._create_aliases()
            self.build_components()
