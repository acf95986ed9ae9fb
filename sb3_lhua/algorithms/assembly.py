"""What a model is made of, and how it acts."""

import zlib
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy

from dialog_gym.dialogs.task import Task
from sb3_lhua.buffers import MixedReplayBuffer
from sb3_lhua.coordinator import Coordinator
from sb3_lhua.discriminator import Discriminator
from sb3_lhua.hindsight import Hindsight
from sb3_lhua.planning import Planner
from sb3_lhua.policies import DialogPolicy
from sb3_lhua.q_learning import QLearner, epsilon_greedy
from sb3_lhua.real_users import OnDemandVecEnv, RealUsers
from sb3_lhua.saving.env_spec import env_spec_of
from sb3_lhua.settings import DQNSettings, Settings
from sb3_lhua.torch_utils import one_thread, seeded_by
from sb3_lhua.user_model import UserNetwork, UserTrainer, modelled_slots

DEFAULT_K = 10
PRIORITY_ALPHA = 0.6
FIRST_RATE, LEAST_RATE, EPOCHS_TO_HALF_RATE = 2e-3, 1e-4, 20


class Assembly(DQN):
    """Builds the networks and the learning parts, each with a generator of its own."""

    policy_aliases: ClassVar = {"MlpPolicy": DialogPolicy}
    #: Which of "user", "planner", "discriminator", "hindsight" and "coordinator" it has.
    part_names: ClassVar[tuple[str, ...]] = ()

    replay_buffer: MixedReplayBuffer

    def __init__(
        self,
        policy: str | type[DQNPolicy],
        env: GymEnv | str | None,
        *,
        device: th.device | str = "cpu",
        _init_setup_model: bool = True,
        **settings: Any,
    ) -> None:
        self.settings = self.check_settings(settings)
        dqn_settings = self.settings.model_dump(include=set(DQNSettings.model_fields))
        super().__init__(policy, env, device=device, _init_setup_model=False, **dqn_settings)  # type: ignore[arg-type]
        self.entropy: int = np.random.SeedSequence(self.seed).entropy  # type: ignore[assignment]
        self.exploration_rate = self.exploration_initial_eps
        self.k = DEFAULT_K if "user" in self.part_names else 0
        if self.settings.k is not None:
            self.k = self.settings.k
        self.epochs = 0
        self.user_slots: list[str] = []
        self.parts: dict[str, Any] = {}
        self.signature: dict[str, Any] = {}
        self.env_spec: dict[str, Any] | None = None
        self._real_users: RealUsers | None = None
        if self.env is not None:
            self.set_env(self.env)
            self.user_slots = modelled_slots(self.task)
        if _init_setup_model:
            self._setup_model()

    @classmethod
    def check_settings(cls, arguments: Mapping[str, Any]) -> Settings:
        """The settings that these arguments give, or a ``ValueError`` that names the bad one."""
        settings = Settings.from_arguments(arguments)
        if settings.k and "user" not in cls.part_names:
            raise ValueError(f"k={settings.k} is refused: {cls.__name__} does not plan")
        if not issubclass(settings.replay_buffer_class or MixedReplayBuffer, MixedReplayBuffer):
            raise ValueError("replay_buffer_class must be MixedReplayBuffer or a subclass of it")
        return settings

    @property
    def real_users(self) -> RealUsers:
        if self._real_users is None:
            raise ValueError("The model has no env: pass env= to load(), or call set_env()")
        return self._real_users

    @property
    def task(self) -> Task:
        return self.real_users.task

    @property
    def user_model(self) -> UserNetwork | None:
        """The learned user, for ``dialog_gym.LearnedUser``, if the algorithm has one."""
        return self.parts["user"].model if "user" in self.parts else None

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        """The action for an observation, or for each of a batch. It never affects training.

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
            q_values = self.q_learner.q_values(np.atleast_2d(observations))
        eps = 0 if deterministic else self.exploration_rate
        actions, _ = epsilon_greedy(q_values, action_masks, eps, self._predict_rng)
        return actions.reshape(observations.shape[:-1]), state

    def set_env(self, env: GymEnv, force_reset: bool = True) -> None:
        """Go on with another env that has the same slots and actions, in a new dialog."""
        vec_env = self._wrap_env(env, self.verbose)
        if not force_reset and self._real_users is not None and vec_env is self.env:
            return
        real_users = RealUsers(vec_env, self.settings.use_masks)
        signature = real_users.task.signature()
        for name, own in self.signature.items():
            if signature[name] != own:
                raise ValueError(
                    f"The env and the model differ in their {name}: "
                    f"the env has {signature[name]}, and the model has {own}"
                )
        self.env, self.n_envs, self._real_users = vec_env, vec_env.num_envs, real_users
        self.signature, self.env_spec = signature, env_spec_of(vec_env)
        self.observation_space = vec_env.observation_space
        self.action_space = vec_env.action_space

    def set_random_seed(self, seed: int | None = None) -> None:
        """Reseed all that the model draws from now on. Global generators are left alone."""
        if seed is None:
            return
        self.entropy = seed
        for name, owner in {"acting": self, "buffer": self.replay_buffer, **self.parts}.items():
            owner.rng = self._generator(name)
        self._predict_rng = self._generator("predict")

    def need_part(self, name: str) -> Any:
        """A learning part, built on first need. The model saves every part that it has."""
        if name not in self.parts:
            self.parts[name] = self._build_part(name, self._generator(name))
        return self.parts[name]

    def _build_part(self, name: str, rng: np.random.Generator) -> Any:
        settings = self.settings
        if name == "user":
            return UserTrainer(settings.user_network, self.user_slots, self.buffer_size, rng)
        if name == "planner":
            return Planner(settings, rng)
        if name == "discriminator":
            return Discriminator(gym.spaces.flatdim(self.observation_space), rng)
        if name == "hindsight":
            return Hindsight(settings.delta, settings.stitches_per_failure, rng)
        if name == "coordinator":
            return Coordinator(settings.max_k, settings.coordinator_horizon, rng)
        raise ValueError(f"{type(self).__name__} has no part named {name!r}")

    def _setup_model(self) -> None:
        """Unlike SB3's, this leaves the global generators and the settings as they are."""
        self.rng, self._predict_rng = self._generator("acting"), self._generator("predict")
        self._setup_lr_schedule()
        self._convert_train_freq()
        self.exploration_schedule = LinearSchedule(
            self.exploration_initial_eps, self.exploration_final_eps, self.exploration_fraction
        )
        self._setup_buffer()
        self._setup_policy()
        for name in self.part_names:
            if name != "coordinator" or self.settings.k is None:
                self.need_part(name)

    def _setup_lr_schedule(self) -> None:
        self.lr_schedule = FloatSchedule(
            self._falling_rate if self.learning_rate is None else self.learning_rate
        )

    def _falling_rate(self, progress_remaining: float) -> float:
        """The default learning rate. It ignores the budget, so that a resumed run is exact."""
        return max(FIRST_RATE / (1 + self.epochs / EPOCHS_TO_HALF_RATE), LEAST_RATE)

    def _setup_buffer(self) -> None:
        kwargs: dict[str, Any] = {
            "simulated_share": self.settings.simulated_share,
            "n_steps": self.n_steps,
            "gamma": self.gamma,
            "alpha": PRIORITY_ALPHA if self.settings.prioritized_replay else 0.0,
            "rng": self._generator("buffer"),
        }
        kwargs |= self.replay_buffer_kwargs
        self.replay_buffer = (self.settings.replay_buffer_class or MixedReplayBuffer)(
            self.buffer_size, self.observation_space, self.action_space, self.device, **kwargs
        )

    def _setup_policy(self) -> None:
        if not issubclass(self.policy_class, DialogPolicy):
            raise ValueError("policy must be 'MlpPolicy' or a subclass of DialogPolicy")
        kwargs: dict[str, Any] = {"dueling": self.settings.dueling} | self.policy_kwargs
        with seeded_by(self._generator("policy")):
            self.policy = self.policy_class(
                self.observation_space, self.action_space, self.lr_schedule, **kwargs
            ).to(self.device)
        self.policy.set_training_mode(False)
        self._create_aliases()
        self.q_learner = QLearner(self.policy, self.settings, self.signature["max_turns"])

    def _generator(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.entropy, zlib.crc32(name.encode())])

    @staticmethod
    def _wrap_env(env: GymEnv | str, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        if isinstance(env, VecEnv):
            return env
        single = gym.make(env) if isinstance(env, str) else env
        if not isinstance(single, gym.Env):
            raise TypeError(f"env must be a Gymnasium env, its id or an SB3 VecEnv, not {env!r}")
        return OnDemandVecEnv([lambda: single if is_wrapped(single, Monitor) else Monitor(single)])
