"""A channel of plain text between a user and the tracker."""

import numpy as np

from dialog_gym.acts import Act, Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.text.parser import parse
from dialog_gym.text.speaker import speaker_of
from dialog_gym.users.base import User

NOT_UNDERSTOOD = Act("not_sure")


class TextUser:
    """Words what another user says, and passes on what the parser makes of that.

    :ivar said: The latest act, as the user meant it
    :ivar text: That act as it was worded
    """

    def __init__(self, user: User) -> None:
        self.user = user

    def open(self, dialog: Dialog, rng: np.random.Generator) -> Act:
        self.domain, self.rng = dialog.task.domain, rng
        return self._relay(self.user.open(dialog, rng), None)

    def reply(self, act: Act) -> Reply:
        reply = self.user.reply(act)
        return reply if isinstance(reply, Verdict) else self._relay(reply, act)

    def _relay(self, act: Act, heard: Act | None) -> Act:
        self.said, self.text = act, speaker_of(self.domain).user(act, self.rng)
        return parse(self.text, self.domain, heard) or NOT_UNDERSTOOD
