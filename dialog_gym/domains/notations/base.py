"""What the notations have in common."""

import re
from abc import ABC, abstractmethod
from typing import Any, Literal

from dialog_gym.common.spelling import fold

Kind = Literal["date", "time", "amount", "number"]


class AmbiguousColumnError(ValueError):
    """A column can be read in two ways, and nothing in it says which one is meant."""


class Notation(ABC):
    """How one column writes its values."""

    kind: Kind
    unit: str = ""

    @abstractmethod
    def read(self, text: str) -> Any:
        """Return what the text stands for, or ``None`` if it is not in this notation."""

    @abstractmethod
    def write(self, meaning: Any) -> str:
        """Write what ``read`` returned as a person would."""

    @abstractmethod
    def is_natural(self, text: str) -> bool:
        """Return whether a value that can be read is already written as a person would."""


def words_of(heading: str) -> list[str]:
    """Split a column's heading into words in lower case: ``trainID`` is "train" and "id"."""
    return re.findall(r"[^\W_]+|#", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)))
