"""The record of a dialog, as the agent heard it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dialog_gym.acts import Act
from dialog_gym.goals import Goal


class Turn(NamedTuple):
    """The agent's action by name, its act, and the user's reply (none on the last turn)."""

    action: str
    agent: Act
    user: Act | None


@dataclass
class Transcript:
    """A dialog's goal, if that is known, and its acts.

    :param success: ``None`` until the dialog ends
    :param earlier_goals: For each turn, counted from 0, in whose reply the user changed its mind,
        the goal that it had until then. ``goal`` is the last one.
    """

    goal: Goal | None
    opening: Act = field(default=Act("greeting"))
    turns: list[Turn] = field(default_factory=list)
    success: bool | None = None
    earlier_goals: dict[int, Goal] = field(default_factory=dict)

    def goal_at(self, turn: int) -> Goal | None:
        """Return the goal that the user had when the agent took a turn."""
        changes = [change for change in self.earlier_goals if change >= turn]
        return self.earlier_goals[min(changes)] if changes else self.goal

    def with_goal(self, goal: Goal | None) -> "Transcript":
        """Return a copy in which the user had this goal all along."""
        return replace(self, goal=goal, earlier_goals={})

    def beginning(self, turns: int) -> "Transcript":
        """Return the dialog as it stood after so many turns, with the user's goal of that time."""
        if turns >= len(self.turns):
            return self
        earlier_goals = {turn: goal for turn, goal in self.earlier_goals.items() if turn < turns}
        return Transcript(
            self.goal_at(turns), self.opening, self.turns[:turns], None, earlier_goals
        )

    def __str__(self) -> str:
        lines = [f"goal:  {self.goal or 'unknown'}", f"user:  {self.opening}"]
        for turn in self.turns:
            lines.append(f"agent: {turn.agent}")
            if turn.user is not None:
                lines.append(f"user:  {turn.user}")
        if self.success is not None:
            lines.append("success" if self.success else "failure")
        return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Escape control characters, so that a table's values can't drive a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
