"""A Stable-Baselines3 model as a policy that an ``Evaluator`` can measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dialog_gym import DialogEnv
from dialog_gym.evaluation import BatchPolicy


def greedy(model: Any, masked: bool = False) -> BatchPolicy:
    """Return the policy that takes a model's best actions.

    A recurrent model's state is carried from turn to turn, and starts afresh with each dialog.

    :param masked: Whether to pass the environment's action masks, for a model trained with them
    """
    # Each array of a recurrent state has the shape (layers, dialogs, units).
    states: dict[DialogEnv, list[np.ndarray]] = {}

    def act(observations: np.ndarray, envs: Sequence[DialogEnv]) -> Sequence[int]:
        extras: dict[str, Any] = {}
        if masked:
            extras["action_masks"] = np.stack([env.action_masks() for env in envs])
        # The dialogs of a batch all begin together.
        if envs[0] in states and envs[0].dialog.transcript.turns:
            parts = zip(*(states[env] for env in envs), strict=True)
            extras["state"] = tuple(np.stack(part, axis=1) for part in parts)
        actions, state = model.predict(observations, deterministic=True, **extras)
        if state is not None:
            states.update({env: [part[:, i] for part in state] for i, env in enumerate(envs)})
        return actions.tolist()

    return act
