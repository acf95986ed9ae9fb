import gymnasium as gym
import pytest

from dialog_gym import Domain, Goal


class Cinema:
    """An env on four showings, stepped by action name, for dialogs written out in full."""

    GOAL = Goal({"film": "Tide", "city": "Avon"}, ["time"])
    ROWS = (
        {"film": "Tide", "city": "Avon", "time": "6pm"},
        {"film": "Tide", "city": "Avon", "time": "8pm"},
        {"film": "tide", "city": "Bray", "time": "8pm", "price": "9"},
        {"film": "Moss", "city": "Bray"},
    )

    def __init__(self, goal=GOAL, seed=0, **kwargs):
        slots = ["film", "city", "time", "price"]
        domain = Domain(
            rows=self.ROWS, ask=slots, answer=slots, goals=[goal], basic=slots[:2], lead="film"
        )
        self.env = gym.make("DialogDomain-v0", domain=domain, **kwargs).unwrapped
        self.observation, _ = self.env.reset(seed=seed)

    @property
    def tracker(self):
        return self.env.dialog.tracker

    def say(self, *names):
        """Take the actions, and return the last exchange as text."""
        for name in names:
            step = self.env.step(self.env.action_names.index(name))
            self.observation, self.reward, self.ended, self.truncated, self.info = step
        turn = self.env.dialog.transcript.turns[-1]
        return f"{turn.agent} / {turn.user}"

    def allowed(self):
        names, mask = self.env.action_names, self.env.action_masks()
        return {name for name, is_allowed in zip(names, mask, strict=True) if is_allowed}


@pytest.fixture
def cinema():
    """Makes a ``Cinema``. With the default goal and seed, the user opens with the film alone."""
    return lambda **kwargs: Cinema(**{"seed": 2} | kwargs)
