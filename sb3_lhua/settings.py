"""Every setting of the algorithms, with its default, and the paper's values."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from dialog_gym.common.spelling import unknown_name

Share = Annotated[float, Field(ge=0, le=1)]
# "sweep" takes as many steps as the data has batches, as DDQ's code does.
Steps = NonNegativeInt | Literal["sweep"]


class DQNSettings(BaseModel):
    """The arguments of SB3's ``DQN``. Only the defaults differ, except where a comment says."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    learning_rate: NonNegativeFloat | Callable[[float], float] | None = None  # falls by the epoch
    buffer_size: PositiveInt = 20_000  # for the real turns, and again for the simulated ones
    learning_starts: NonNegativeInt = 0
    batch_size: PositiveInt = 96
    tau: Share = 1.0
    gamma: Share = 0.98
    train_freq: PositiveInt | tuple[PositiveInt, Literal["step", "episode"]] = (1, "episode")
    gradient_steps: Steps | Literal[-1] = 25  # in each round
    replay_buffer_class: type | None = None
    replay_buffer_kwargs: dict[str, Any] | None = None
    optimize_memory_usage: Literal[False] = False
    n_steps: PositiveInt = 3
    target_update_interval: NonNegativeInt = 0  # the least real steps between two syncs
    exploration_fraction: Annotated[float, Field(gt=0, le=1)] = 0.1
    exploration_initial_eps: Share = 0.1
    exploration_final_eps: Share = 0.1
    max_grad_norm: PositiveFloat = 10.0
    stats_window_size: PositiveInt = 100
    tensorboard_log: str | Path | None = None
    policy_kwargs: dict[str, Any] | None = None
    verbose: int = 0
    seed: NonNegativeInt | None = None


class Settings(DQNSettings):
    """The keyword arguments of every algorithm here. ``docs/algorithms.md`` explains them."""

    # Warm start
    warm_start_dialogs: NonNegativeInt = 6
    warm_start_eps: Share = 0.3
    warm_start_log: str | Path | None = None
    pretraining_rounds: NonNegativeInt = 5

    # Q-learning
    rounds: PositiveInt = 4
    loss: Literal["huber", "squared"] = "squared"
    scale_rewards: bool = True
    shaping: NonNegativeFloat = 2.5
    double_q: bool = False
    dueling: bool = True
    prioritized_replay: bool = False
    use_masks: bool = False
    simulated_share: Share | None = None

    # User model and planning
    user_network: Literal["slot-shared", "multi-task"] = "slot-shared"
    user_model_steps: Steps = 30
    k: NonNegativeInt | None = None
    dialogs_per_k: PositiveInt = 3
    planning_eps: Share = 0.05
    guided_share: Share = 0.5
    retry_share: Share = 0.6
    max_planning_attempts: PositiveInt = 5

    # Hindsight
    delta: NonNegativeFloat = 0.5
    stitches_per_failure: NonNegativeFloat = 2.0

    # Coordinator
    max_k: PositiveInt = 20
    coordinator_horizon: PositiveInt = 8

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments, with errors that name the setting at fault."""
        for name in arguments:
            if name not in cls.model_fields:
                raise unknown_name("setting", name, cls.model_fields)
        try:
            return cls(**arguments)
        except ValidationError as error:
            problems = error.errors()
            name = str(problems[0]["loc"][0])
            reasons = " or ".join(p["msg"] for p in problems if p["loc"][0] == name)
            raise ValueError(f"{name}={arguments[name]!r} is refused: {reasons}") from None


PAPER: dict[str, Any] = {
    # Stated in the paper
    "policy_kwargs": {"net_arch": [80], "optimizer_class": "RMSprop"},
    "gamma": 0.95,
    "loss": "squared",
    "batch_size": 16,
    "buffer_size": 5_000,
    "simulated_share": None,
    "warm_start_dialogs": 100,
    "user_network": "multi-task",
    "delta": 0.2,
    "max_k": 20,
    "coordinator_horizon": 8,
    # Where it is silent
    "learning_rate": 1e-3,
    "gradient_steps": "sweep",
    "user_model_steps": "sweep",
    "max_grad_norm": 1.0,
    "pretraining_rounds": 5,
    "exploration_initial_eps": 0.05,
    "exploration_final_eps": 0.05,
    "planning_eps": 0.05,
    "stitches_per_failure": 1.0,
    # Our additions, turned off
    "warm_start_eps": 0.0,
    "rounds": 1,
    "dialogs_per_k": 1,
    "n_steps": 1,
    "scale_rewards": False,
    "shaping": 0.0,
    "double_q": False,
    "dueling": False,
    "guided_share": 0.0,
    "retry_share": 0.0,
}
