"""Every setting of the algorithms, with its default, and the paper's values."""

import difflib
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

Share = Annotated[float, Field(ge=0, le=1)]
# "sweep" takes as many steps as the data has batches, as DDQ's code does.
Steps = NonNegativeInt | Literal["sweep"]


class DQNSettings(BaseModel):
    """The arguments of SB3's ``DQN``. Only the defaults differ, except where a comment says."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    learning_rate: NonNegativeFloat | Callable[[float], float] = 1e-3
    buffer_size: PositiveInt = 20_000  # for the real turns, and again for the simulated ones
    learning_starts: NonNegativeInt = 0
    batch_size: PositiveInt = 128
    tau: Share = 1.0
    gamma: Share = 0.95
    train_freq: PositiveInt | tuple[PositiveInt, Literal["step", "episode"]] = (1, "episode")
    gradient_steps: Steps | Literal[-1] = 40  # a round
    replay_buffer_class: type | None = None
    replay_buffer_kwargs: dict[str, Any] | None = None
    optimize_memory_usage: Literal[False] = False
    n_steps: PositiveInt = 3
    target_update_interval: NonNegativeInt = 0  # the least real steps between two syncs
    exploration_fraction: Annotated[float, Field(gt=0, le=1)] = 0.1
    exploration_initial_eps: Share = 0.05
    exploration_final_eps: Share = 0.05
    max_grad_norm: PositiveFloat = 10.0
    stats_window_size: PositiveInt = 100
    tensorboard_log: str | Path | None = None
    policy_kwargs: dict[str, Any] | None = None
    verbose: int = 0
    seed: NonNegativeInt | None = None


class Settings(DQNSettings):
    """The keyword arguments of every algorithm here. ``docs/algorithms.md`` explains them."""

    # Warm start
    warm_start_dialogs: NonNegativeInt = 5
    warm_start_eps: Share = 0.3
    warm_start_log: str | Path | None = None
    pretraining_rounds: NonNegativeInt = 5

    # Q-learning
    rounds: PositiveInt = 3
    loss: Literal["huber", "squared"] = "squared"
    double_q: bool = True
    dueling: bool = True
    prioritized_replay: bool = False
    use_masks: bool = False
    simulated_share: Share | None = None

    # User model and planning
    user_network: Literal["slot-shared", "multi-task"] = "slot-shared"
    user_model_steps: Steps = 30
    k: NonNegativeInt | None = None
    dialogs_per_k: PositiveInt = 4
    planning_eps: Share = 0.1

    # Hindsight
    delta: NonNegativeFloat = 0.2
    stitches_per_dialog: NonNegativeFloat = 0.5

    # Coordinator
    max_k: PositiveInt = 20
    coordinator_horizon: PositiveInt = 8

    # D3Q
    max_planning_attempts: PositiveInt = 5

    x: dict[str, Any] = {}

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments, with errors that name the setting at fault."""
        for name in arguments:
            if name not in cls.model_fields:
                close = difflib.get_close_matches(name, cls.model_fields, n=1)
                hint = f"; did you mean {close[0]!r}?" if close else ""
                raise ValueError(f"There is no setting {name!r}{hint}")
        try:
            return cls(**arguments)
        except ValidationError as error:
            problems = error.errors()
            name = str(problems[0]["loc"][0])
            reasons = " or ".join(p["msg"] for p in problems if p["loc"][0] == name)
            raise ValueError(f"{name}={arguments[name]!r} is refused: {reasons}") from None


PAPER: dict[str, Any] = {
    "policy_kwargs": {"net_arch": [80], "optimizer_class": "RMSprop"},
    "learning_rate": 1e-3,
    "gamma": 0.95,
    "batch_size": 16,
    "buffer_size": 5_000,
    "simulated_share": None,
    "gradient_steps": "sweep",
    "rounds": 1,
    "loss": "squared",
    "n_steps": 1,
    "double_q": False,
    "dueling": False,
    "warm_start_dialogs": 100,
    "warm_start_eps": 0.0,
    "pretraining_rounds": 5,
    "user_network": "multi-task",
    "user_model_steps": "sweep",
    "dialogs_per_k": 1,
    "delta": 0.2,
    "max_k": 20,
    "coordinator_horizon": 8,
}
