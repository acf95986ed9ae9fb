"""What a comparison needs of anything that it compares, whether that learns or not."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import gymnasium as gym

from sb3_lhua.experiments.curves import Curve

#: The settings that give a model experience which its curve doesn't count.
HEAD_STARTS = ("start_from", "pretraining_corpus")


class CheckedSettings(NamedTuple):
    """The settings of one entry, once they are checked.

    :param given: What to build the algorithm with
    :param effective: Those with our defaults added, so that a changed default is a different run
    :param masked: Whether it trains with action masks, and so is evaluated with them
    """

    given: dict[str, Any]
    effective: dict[str, Any]
    masked: bool = False


class Contender(Protocol):
    """An algorithm or a fixed policy."""

    name: str

    def check(self, settings: Mapping[str, Any], paper: bool, env: gym.Env) -> CheckedSettings:
        """Return the settings to run with, or raise a ``ValueError`` that names a bad one.

        :param paper: Whether to start from the paper's settings
        """

    def run(
        self, env: gym.Env, settings: Mapping[str, Any], seed: int, dialogs: int, curve: Curve
    ) -> str | None:
        """Spend a budget of real dialogs, calling ``curve.record`` after each.

        :return: A remark to keep with the results, if there is one
        """


def is_from_scratch(settings: Mapping[str, Any]) -> bool:
    """Return whether a model with these settings knows nothing but its own real dialogs."""
    return not any(settings.get(name) for name in HEAD_STARTS)


def qualified(label: str, masked: bool, settings: Mapping[str, Any]) -> str:
    """Return a label with the advantages added that a reader of its figures must know of."""
    notes = ["masked"] * masked + ["not from scratch"] * (not is_from_scratch(settings))
    return f"{label} ({', '.join(notes)})" if notes else label
