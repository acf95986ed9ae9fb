"""Every setting of the algorithms, with its default, and the paper's values."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
import pydantic
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from dialog_gym.common.importing import import_object
from dialog_gym.common.spelling import unknown_name

T = TypeVar("T")

Share = Annotated[float, Field(ge=0, le=1)]
# "sweep" takes as many steps as the data has batches, as DDQ's code does.
Steps = NonNegativeInt | Literal["sweep"]


class DQNSettings(pydantic.BaseModel):
    """The arguments of SB3's ``DQN``. Only the defaults differ, except where a comment says."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    learning_rate: NonNegativeFloat | Callable[[float], float] | None = None  # falls by the epoch
    buffer_size: Annotated[int, Field(gt=0, le=10_000_000)] = 20_000  # real, and again simulated
    learning_starts: NonNegativeInt = 0
    batch_size: PositiveInt = 64
    tau: Share = 1.0
    gamma: Share = 0.995
    train_freq: PositiveInt | tuple[PositiveInt, Literal["step", "episode"]] = (1, "episode")
    gradient_steps: Steps | Literal[-1] = 21  # in each round
    replay_buffer_class: type | None = None
    replay_buffer_kwargs: dict[str, Any] | None = None
    optimize_memory_usage: Literal[False] = False
    n_steps: PositiveInt = 3
    target_update_interval: NonNegativeInt = 0  # the least real steps between two syncs
    exploration_fraction: Share = 0.1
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

    # Where learning starts from
    warm_start_dialogs: NonNegativeInt = 3
    warm_start_eps: Share = 0.2
    warm_start_log: str | Path | None = None
    pretraining_rounds: NonNegativeInt = 0
    start_from: Any = None
    pretraining_corpus: Any = None
    sees_goals: bool = True

    # Q-learning
    q_network: Any = "slot-shared"
    rounds: PositiveInt | None = None
    loss: Literal["huber", "squared"] = "squared"
    scale_rewards: bool = True
    shaping: NonNegativeFloat = 2.5
    useless_penalty: NonNegativeFloat = 0.8
    progress_weight: NonNegativeFloat = 0.18
    guess_steps: NonNegativeInt = 3  # in each round
    steps_per_sync: PositiveInt | None = 7
    averaged_steps: NonNegativeInt = 400
    double_q: bool = False
    dueling: bool = True
    prioritized_replay: bool = False
    use_masks: bool = False
    simulated_share: Share | None = None
    simulated_buffer_size: PositiveInt | None = 8_000

    # User model and planning
    user_network: Any = "habits"
    user_model_steps: Steps = 8
    planner: Any = "batched"
    k: NonNegativeInt | None = None
    dialogs_per_k: PositiveInt = 32
    planning_eps: Share = 0.07
    temperature: NonNegativeFloat = 0.04
    guided_share: Share = 0.0
    retry_share: Share = 0.0
    rehearsal_dialogs: NonNegativeInt = 24
    max_planning_attempts: PositiveInt = 5

    # Hindsight
    delta: NonNegativeFloat = 0.5
    subgoals_by: Literal["slots", "values"] = "slots"
    cut_at: Literal["progress", "every-turn"] = "progress"
    stitches_per_failure: NonNegativeFloat | Literal["unlimited"] = 2.0
    stitch_simulated: bool = False

    # Coordinator
    coordinator: Literal["surprise", "paper"] = "surprise"
    max_k: PositiveInt = 5
    coordinator_horizon: PositiveInt = 8


# A built model takes a new value for these, as in ``model.batch_size = 32``.
LIVE = {"learning_rate", "learning_starts", "batch_size", "tau", "gradient_steps", "train_freq"}
LIVE |= {"target_update_interval", "max_grad_norm", "tensorboard_log", "verbose", "seed"}
LIVE |= {"exploration_fraction", "exploration_initial_eps", "exploration_final_eps"}
# These shape what is stored, so not even ``load`` can change them.
FIXED = {"q_network", "dueling", "user_network", "max_k", "use_masks", "gamma", "scale_rewards"}
FIXED |= {"policy_kwargs", "coordinator", "sees_goals", "useless_penalty"}
# ``model.k`` and ``model.planner`` are the current k and the planner itself, not their settings.
ATTRIBUTES = Settings.model_fields.keys() - {"k", "planner", "coordinator"}


def without_numpy(value: Any) -> Any:
    """Return a setting with Python's numbers in place of NumPy's, at any depth."""
    if type(value) is dict:
        return {key: without_numpy(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(without_numpy, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def build_component(
    setting: str, choice: Any, kind: type[T], known: Mapping[str, Any], *arguments: Any
) -> T:
    """Return the component that a setting stands for.

    :param choice: A name in ``known``, an import path, a class, or an object to use as it is
    :param arguments: What a class is called with
    """
    if isinstance(choice, str):
        if choice not in known and not {".", ":"} & set(choice):
            raise unknown_name(setting, choice, known)
        choice = known.get(choice) or import_object(choice, setting)
    component = choice(*arguments) if callable(choice) and not isinstance(choice, kind) else choice
    if not isinstance(component, kind):
        raise ValueError(f"{setting} must be a {kind.__name__}, not {component!r:.60}")
    return component


PAPER: dict[str, Any] = {
    # Stated in the paper
    "policy_kwargs": {"net_arch": [80], "optimizer_class": "RMSprop"},
    "gamma": 0.95,
    "loss": "squared",
    "batch_size": 16,
    "buffer_size": 5_000,
    "simulated_share": None,
    "warm_start_dialogs": 100,
    "q_network": "mlp",
    "user_network": "multi-task",
    "coordinator": "paper",
    "simulated_buffer_size": None,
    "delta": 0.2,
    "stitch_simulated": True,
    "subgoals_by": "values",
    "cut_at": "every-turn",
    "stitches_per_failure": "unlimited",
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
    "useless_penalty": 0.0,
    "progress_weight": 0.0,
    "guess_steps": 0,
    "averaged_steps": 0,
    "steps_per_sync": None,
    "temperature": 0.0,
    "rehearsal_dialogs": 0,
}
