"""What the environment needs of a user."""

from typing import Protocol

import numpy as np

from dialog_gym.acts import Act, Reply
from dialog_gym.dialogs.dialog import Dialog


class User(Protocol):
    """A user holds one dialog at a time."""

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        """Begin a dialog for ``dialog.goal``. Every random choice in it comes from ``rng``."""

    def reply(self, act: Act) -> Reply:
        """Answer the agent's act, or end the dialog with a verdict."""
