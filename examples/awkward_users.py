"""Five users with one awkward habit each. None of them was used to tune LHUA's defaults.

From the repository's root: lhua compare examples/configs/awkward-users.toml
"""

from dialog_gym import Act, AgendaUser, Verdict
from dialog_gym.acts import BOOKING


class WontWait(AgendaUser):
    """Hangs up once more than three turns have passed over a question of its own."""

    def open(self, dialog, rng):
        self.tracker, self.turns_waited = dialog.tracker, 0
        return super().open(dialog, rng)

    def reply(self, act):
        self.turns_waited += bool(self.tracker.pending) and act.intent != "inform"
        return Verdict.FAILURE if self.turns_waited > 3 else super().reply(act)


class Grudging(AgendaUser):
    """Stays to the end, but is not satisfied if it was asked over two needless questions."""

    def open(self, dialog, rng):
        self.needless = 0
        return super().open(dialog, rng)

    def reply(self, act):
        if act.intent == "request":
            self.needless += any(slot not in self.agenda for slot in act.requests)
        return super().reply(act)

    def is_satisfied(self):
        return self.needless <= 2 and super().is_satisfied()


class ChecksLast(AgendaUser):
    """Is satisfied only if a value is read back to it after the booking."""

    def open(self, dialog, rng):
        self.is_reassured = False
        return super().open(dialog, rng)

    def reply(self, act):
        if BOOKING in act.informs:
            self.is_reassured = False
        elif act.intent == "confirm_question":
            self.is_reassured = True
        return super().reply(act)

    def is_satisfied(self):
        return self.is_reassured and super().is_satisfied()


class HardOfHearing(AgendaUser):
    """Misses the first question about each slot."""

    def open(self, dialog, rng):
        self.missed = set()
        return super().open(dialog, rng)

    def reply(self, act):
        if act.intent == "request" and not self.missed.issuperset(act.requests):
            self.missed.update(act.requests)
            return Act("greeting")
        return super().reply(act)


class Brisk(AgendaUser):
    """Hangs up at a read-back, and at a second "anything else?"."""

    def open(self, dialog, rng):
        self.prompts = 0
        return super().open(dialog, rng)

    def reply(self, act):
        self.prompts += act.intent == "confirm_answer"
        is_annoyed = self.prompts > 1 or act.intent == "confirm_question"
        return Verdict.FAILURE if is_annoyed else super().reply(act)
