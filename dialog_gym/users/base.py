"""What the environment needs of a user."""

from numbers import Real
from typing import Protocol, runtime_checkable

import numpy as np

from dialog_gym.acts import Act, Reply
from dialog_gym.dialogs.dialog import Dialog


@runtime_checkable
class User(Protocol):
    """Any object with these two methods can be an env's user. It holds one dialog at a time."""

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        """Begin a dialog for ``dialog.goal``, and return the user's first act.

        A user who may change its mind keeps ``dialog``, and calls ``dialog.change_goal(goal)``.

        :param rng: The env's generator. Draw every random choice from it, so that seeds work.
        """

    def reply(self, act: Act) -> Reply:
        """Answer the agent's act with an ``Act``, or end the dialog with a ``Verdict``.

        ``Verdict.FAILURE`` in reply to anything but ``thanks`` or ``closing`` is a hang-up.
        """


def check_chances(**chances: float) -> None:
    """Raise a ``ValueError`` that names the first argument that is not a probability."""
    for name, chance in chances.items():
        if not isinstance(chance, Real) or not 0 <= float(chance) <= 1:
            raise ValueError(f"{name} must be a number from 0 to 1, not {chance!r}")
