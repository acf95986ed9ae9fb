"""Keeping a piece of work from changing the random generators that the whole process shares."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """On leaving, put back the global generators of Python and NumPy, and torch's if it is loaded.

    Stable-Baselines3's algorithms draw from these, so a stray draw would change what they learn.
    """
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
            stack.enter_context(torch.random.fork_rng(gpus))
        yield
