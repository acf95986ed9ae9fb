"""One gradient step of a Q-network. At these sizes, autograd costs more than the arithmetic."""

import torch as th
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import QNetwork
from torch import nn

from sb3_lhua.policies import DuelingHead
from sb3_lhua.torch_utils import FlatOptimizer


class Backprop:
    """Runs any network forwards, then backwards into the optimiser's gradient, by autograd."""

    def __init__(self, network: QNetwork, optimizer: FlatOptimizer) -> None:
        self.network = network
        self.optimizer = optimizer

    def forward(self, observations: th.Tensor) -> th.Tensor:
        self._q_values = self.network(observations)
        return self._q_values.detach()

    def backward(self, slope: th.Tensor) -> None:
        """:param slope: The loss's derivative by each Q-value of the last ``forward``"""
        self.optimizer.differentiate(self._q_values, slope)


class MlpBackprop(Backprop):
    """The same for a plain stack of linear layers and ReLUs, with the chain rule written out."""

    def __init__(self, network: QNetwork, optimizer: FlatOptimizer) -> None:
        super().__init__(network, optimizer)
        weights = [weight.detach() for weight in optimizer.weights]
        gradients = optimizer.gradient_views()
        self.layers = list(zip(weights[::2], weights[1::2], strict=True))
        self.gradients = list(zip(gradients[::2], gradients[1::2], strict=True))
        self.mixer = getattr(network.q_net[-1], "mixer", None)

    def forward(self, observations: th.Tensor) -> th.Tensor:
        self._inputs = [observations]
        for weight, bias in self.layers[:-1]:
            self._inputs.append(nn.functional.linear(self._inputs[-1], weight, bias).relu_())
        outputs = nn.functional.linear(self._inputs[-1], *self.layers[-1])
        return outputs if self.mixer is None else outputs @ self.mixer

    def backward(self, slope: th.Tensor) -> None:
        if self.mixer is not None:
            slope = slope @ self.mixer.T
        for depth in reversed(range(len(self.layers))):
            inputs, (by_weight, by_bias) = self._inputs[depth], self.gradients[depth]
            th.mm(slope.T, inputs, out=by_weight)
            th.sum(slope, 0, out=by_bias)
            if depth:
                slope = (slope @ self.layers[depth][0]).mul_(inputs.sign())


def has_no_preprocessing(network: QNetwork) -> bool:
    return type(network) is QNetwork and type(network.features_extractor) is FlattenExtractor


def backprop_for(network: QNetwork, optimizer: FlatOptimizer) -> Backprop:
    """The quickest way that is exact for this network. Make a new one for each run of steps."""
    optimizer.bind()
    if has_no_preprocessing(network):
        kinds = [type(layer) for layer in network.q_net]
        n_hidden = len(kinds) // 2
        if (
            kinds[:-1] == [nn.Linear, nn.ReLU] * n_hidden
            and kinds[-1] in (nn.Linear, DuelingHead)
            and len(optimizer.weights) == 2 * (n_hidden + 1)
        ):
            return MlpBackprop(network, optimizer)
    return Backprop(network, optimizer)
