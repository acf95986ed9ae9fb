"""SB3's DQN policy, around a Q-network of your choice."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import torch as th
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from sb3_lhua.q_learning.layout import Layout
from sb3_lhua.q_learning.networks import SlotSharedQNetwork
from sb3_lhua.settings import build_component

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

NET_ARCH = (64, 64)
# Torch picks these implementations by itself only on a GPU, but they are faster on a CPU too.
FASTEST = {th.optim.Adam: "fused", th.optim.AdamW: "fused", th.optim.RMSprop: "foreach"}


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

    :param signature: The task's signature, from which the ``Layout`` is made
    :param q_network: ``"slot-shared"``, ``"mlp"``, or a module that gives Q-values, or its class
    :param useless_penalty: The slot-shared network's penalty on actions that look useless
    :param dueling: Whether the last layer is a dueling head
    :param optimizer_class: A class, or the name of one in ``torch.optim``
    """

    def __init__(
        self,
        *args: Any,
        signature: Mapping[str, Any] | None = None,
        q_network: Any = "mlp",
        dueling: bool = False,
        useless_penalty: float = 0.0,
        net_arch: list[int] | None = None,
        optimizer_class: Any = "Adam",
        **kwargs: Any,
    ) -> None:
        self.own_arguments: dict[str, Any] = {
            "signature": signature,
            "q_network": q_network,
            "dueling": dueling,
            "useless_penalty": useless_penalty,
        }
        if isinstance(optimizer_class, str):
            if not hasattr(th.optim, optimizer_class):
                raise ValueError(f"torch.optim has no optimizer_class {optimizer_class!r}")
            optimizer_class = getattr(th.optim, optimizer_class)
        given = kwargs.get("optimizer_kwargs") or {}
        if optimizer_class in FASTEST and not given.keys() & {"fused", "foreach"}:
            kwargs["optimizer_kwargs"] = {FASTEST[optimizer_class]: True} | given
        kwargs["net_arch"] = list(NET_ARCH if net_arch is None else net_arch)
        kwargs["optimizer_class"] = optimizer_class
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> Any:
        signature, choice, dueling, penalty = self.own_arguments.values()
        # A features extractor hides where each slot lies, so it calls for the plain network.
        has_extractor = self.features_extractor_class is not FlattenExtractor
        if choice != "mlp" and not (choice == "slot-shared" and has_extractor):
            layers: dict[str, Any] = {
                "net_arch": self.net_arch,
                "activation_fn": self.activation_fn,
            }
            known = {
                "slot-shared": partial(
                    SlotSharedQNetwork, dueling=dueling, useless_penalty=penalty, **layers
                ),
                "mlp": None,
            }
            network = build_component("q_network", choice, nn.Module, known, Layout(signature))
            # SB3's policy switches modes by this name.
            network.set_training_mode = network.train  # type: ignore[assignment]
            # SB3 calls this twice, and the target network needs weights of its own.
            return copy.deepcopy(network) if hasattr(self, "q_net") else network
        mlp = super().make_q_net()
        if dueling:
            n_actions, in_features = mlp.q_net[-1].state_dict()["weight"].shape
            mlp.q_net[-1] = DuelingHead(in_features, n_actions)
        return mlp

    def _predict(self, obs: Any, deterministic: bool = True) -> th.Tensor:
        return self.q_net(obs).argmax(1)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self.own_arguments


def build_policy(model: "DialogDQN") -> DQNPolicy:
    """Return the policy that a model's settings ask for."""
    if not issubclass(model.policy_class, DialogPolicy):
        raise ValueError("policy must be 'MlpPolicy' or a subclass of DialogPolicy")
    settings = model.settings
    unit = 1 if settings.scale_rewards else model.signature["max_turns"]
    kwargs = {"q_network": settings.q_network, "dueling": settings.dueling}
    kwargs |= {"useless_penalty": settings.useless_penalty * unit} | model.policy_kwargs
    spaces = model.observation_space, model.action_space
    policy = model.policy_class(*spaces, model.lr_schedule, signature=model.signature, **kwargs)
    policy.set_training_mode(False)
    return policy.to(model.device)
