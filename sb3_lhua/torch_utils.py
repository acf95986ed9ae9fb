"""Making very small networks fast and repeatable."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch as th


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one thread. More gain nothing at these sizes, and slow a busy machine down."""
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


def minimize(loss: th.Tensor, optimizer: th.optim.Optimizer) -> None:
    """Take one gradient step on a loss."""
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
