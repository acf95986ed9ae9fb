"""Quick random choices, drawn from a generator that the caller owns."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def pick(options: Sequence[T], rng: np.random.Generator) -> T:
    """Return a uniform choice. This is many times faster than ``rng.choice``."""
    return options[int(rng.random() * len(options))]
