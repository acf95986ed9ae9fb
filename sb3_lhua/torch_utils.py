"""Making very small networks fast and repeatable."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch as th
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads gain nothing at these sizes, and on a busy machine they cost a great deal."""
    threads = th.get_num_threads()
    th.set_num_threads(1)
    try:
        yield
    finally:
        th.set_num_threads(threads)


@contextmanager
def seeded_by(rng: np.random.Generator) -> Iterator[None]:
    """Draw initial weights from ``rng``, and leave torch's global generator as it was."""
    with th.random.fork_rng(devices=[]):
        th.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


class FlatOptimizer:
    """Steps all of a network's weights as one vector, since each call to torch is the cost."""

    def __init__(
        self, network: nn.Module, optimizer_class: type[th.optim.Optimizer], **kwargs: Any
    ) -> None:
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.vector = nn.Parameter(parameters_to_vector(self.weights).detach())
        if optimizer_class in (th.optim.Adam, th.optim.AdamW) and "foreach" not in kwargs:
            kwargs.setdefault("fused", True)
        self.optimizer = optimizer_class([self.vector], **kwargs)

    def minimize(self, loss: th.Tensor) -> None:
        self.differentiate(loss)
        self.bind()
        self.step()

    def bind(self) -> None:
        """Make the weights views of the vector. Copying or moving a network undoes that."""
        if self.weights[0].data_ptr() != self.vector.data_ptr():
            self.vector.data = parameters_to_vector(self.weights).detach()
            vector_to_parameters(self.vector.data, self.weights)

    def gradient_views(self) -> list[th.Tensor]:
        """A fresh gradient, as one tensor for each weight, for the caller to fill in."""
        self.vector.grad = th.zeros_like(self.vector)
        parts = self.vector.grad.split([weight.numel() for weight in self.weights])
        return [part.view_as(weight) for part, weight in zip(parts, self.weights, strict=True)]

    def differentiate(self, output: th.Tensor, slope: th.Tensor | None = None) -> None:
        """Set the gradient of a loss, or of an output together with the loss's slope along it."""
        gradients = th.autograd.grad(output, self.weights, slope, materialize_grads=True)
        self.vector.grad = th.cat([part.reshape(-1) for part in gradients])

    def step(self, max_norm: float | None = None) -> None:
        gradient = self.vector.grad
        assert gradient is not None
        if max_norm is not None and (norm := float(th.linalg.vector_norm(gradient))) > max_norm:
            gradient *= max_norm / norm
        self.optimizer.step()

    def state_dict(self) -> dict[str, Any]:
        return self.optimizer.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.optimizer.load_state_dict(state)
