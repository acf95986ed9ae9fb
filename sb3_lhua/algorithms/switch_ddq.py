"""Switch-DDQ: plan on the goals that fail most, for as long as the dialogs look real."""

import numpy as np
from pydantic import PositiveInt

from dialog_gym.users.learned import UserModel
from sb3_lhua import settings as defaults
from sb3_lhua.algorithms.base import DialogDQN
from sb3_lhua.algorithms.d3q import D3Q
from sb3_lhua.planning.planner import Planner
from sb3_lhua.replay.episodes import Episode


class ActivePlanner(Planner):
    """Prefers the goals that the policy often fails, and those that it has seldom tried.

    :ivar counts: For the text of each goal, how many dialogs have tried it and how many failed
    """

    saved = ("counts",)

    def __init__(self) -> None:
        super().__init__()
        self.counts: dict[str, tuple[int, int]] = {}

    def simulate(
        self, model: DialogDQN, user_model: UserModel, n_dialogs: int, greedy: bool = False
    ) -> list[Episode]:
        episodes = super().simulate(model, user_model, n_dialogs, greedy)
        for episode in () if greedy else episodes:
            tries, failures = self.counts.get(goal := str(episode.goal), (0, 0))
            # A goal that no row meets always fails, and would otherwise take all the planning.
            has_failed = not episode.success and not episode.blocked[0]
            self.counts[goal] = tries + 1, failures + has_failed
        return episodes

    def pick_goals(self, model: DialogDQN, n_dialogs: int) -> list[int]:
        """For each dialog, draw a priority around every goal's failure rate, and take the top."""
        tries, failures = np.array([self.counts.get(str(goal), (0, 0)) for goal in model.goals]).T
        rates, spreads = (failures + 0.5) / (tries + 1), 0.5 / np.sqrt(tries + 1)
        return [int(self.rng.normal(rates, spreads).argmax()) for _ in range(n_dialogs)]


class SwitchDDQ(D3Q):
    """Switch-based active Deep Dyna-Q (Wu et al., 2019).

    Its switcher is D3Q's discriminator, which here also decides when planning stops.
    """

    class Settings(defaults.Settings):
        """The threshold rises from its first to its last value over ``threshold_epochs``."""

        first_threshold: defaults.Share = 0.3
        last_threshold: defaults.Share = 0.5
        threshold_epochs: PositiveInt = 200

    def build_components(self) -> None:
        super().build_components()
        if self.settings.planner == "batched":
            self.planner = ActivePlanner()
            self.planner.rng = self.make_rng("planner")

    @property
    def threshold(self) -> float:
        """The score that a simulated turn needs in this epoch."""
        settings = self.settings
        ends = settings.first_threshold, settings.last_threshold
        return float(np.interp(self.epochs, (0, settings.threshold_epochs), ends))

    def plan(self, n_dialogs: int) -> list[Episode]:
        """Keep the turns that score above the threshold, until a dialog's mean score doesn't."""
        simulated: list[Episode] = []
        scores: list[np.ndarray] = []
        threshold, passes = self.threshold, []
        for _ in range(self.settings.max_planning_attempts):
            simulated += (episodes := self.simulate(n_dialogs))
            starts = np.cumsum([len(episode.actions) for episode in episodes[:-1]], dtype=int)
            scores += np.split(self.discriminator.scores(episodes), starts)
            passes = [bool(turns.mean() > threshold) for turns in scores]
            if not all(passes):
                break
        count = len(passes) if all(passes) else passes.index(False) + 1
        keep = np.concatenate(scores[:count]) > threshold
        self.replay_buffer.add_episodes(simulated[:count], simulated=True, keep=keep)
        self.discriminator.train(simulated)
        self.logger.record_mean("dialog/planned_dialogs", count)
        return simulated[:count]
