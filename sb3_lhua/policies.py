"""SB3's DQN policy, with an optional dueling head."""

from typing import Any

import torch as th
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import nn

NET_ARCH = (64, 64)


class DuelingHead(nn.Linear):
    """Q = V + A - mean(A), where one layer gives the advantages A and then the value V."""

    mixer: th.Tensor

    def __init__(self, in_features: int, n_actions: int) -> None:
        super().__init__(in_features, n_actions + 1)
        # The formula is linear, and one product is quicker than slicing and summing.
        mixer = th.cat([th.eye(n_actions) - 1 / n_actions, th.ones(1, n_actions)])
        self.register_buffer("mixer", mixer, persistent=False)

    def forward(self, features: th.Tensor) -> th.Tensor:
        return super().forward(features) @ self.mixer


class DialogPolicy(DQNPolicy):
    """What ``"MlpPolicy"`` stands for. It takes every argument of SB3's ``DQNPolicy``.

    :param dueling: Whether the last layer is a dueling head
    :param optimizer_class: A class, or the name of one in ``torch.optim``
    """

    def __init__(
        self,
        *args: Any,
        dueling: bool = False,
        net_arch: list[int] | None = None,
        optimizer_class: Any = "Adam",
        **kwargs: Any,
    ) -> None:
        self.dueling = dueling
        if isinstance(optimizer_class, str):
            if not hasattr(th.optim, optimizer_class):
                raise ValueError(f"torch.optim has no optimizer_class {optimizer_class!r}")
            optimizer_class = getattr(th.optim, optimizer_class)
        kwargs["net_arch"] = list(NET_ARCH if net_arch is None else net_arch)
        kwargs["optimizer_class"] = optimizer_class
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        if self.dueling:
            n_actions, in_features = network.q_net[-1].state_dict()["weight"].shape
            network.q_net[-1] = DuelingHead(in_features, n_actions).to(self.device)
        return network

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"dueling": self.dueling}
