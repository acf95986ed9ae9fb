"""Acting with the average of the Q-network's recent weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch as th
from torch import nn

from sb3_lhua.state import Stateful

# The average never reaches further back than this share of all the updates so far.
MEMORY = 0.25


class WeightAverage(Stateful):
    """Keeps the Q-network at its recent average between epochs.

    Each gradient step changes the greedy action in some states, often for the worse. The average
    is much steadier. Training itself goes on from the latest weights, so it is not slowed.

    :param span: About how many gradient steps the average covers at most; 0 turns it off
    :ivar leads: How far the latest weights are from the average
    """

    saved = ("leads",)

    def __init__(self, span: int) -> None:
        self.span = span
        self.leads: dict[str, th.Tensor] = {}
        self._pairs: dict[str, tuple[th.Tensor, th.Tensor]] = {}

    @contextmanager
    def training(self, network: nn.Module) -> Iterator[None]:
        """Give the network its latest weights, and afterwards their average again."""
        for number, weight in enumerate(network.parameters()):
            if self.span and weight.requires_grad:
                self._pairs[name := str(number)] = weight.data, weight.data.clone()
                weight.data += self.leads.get(name, th.zeros(())).to(weight.device)
        try:
            yield
        finally:
            for name, (latest, average) in self._pairs.items():
                self.leads[name] = latest - average
                latest.copy_(average)
            self._pairs = {}

    def update(self, steps: int, total_steps: int) -> None:
        """Move the average on, after some of the ``total_steps`` gradient steps so far."""
        for latest, average in self._pairs.values():
            average.lerp_(latest, min(1, steps / min(self.span, max(1, MEMORY * total_steps))))
