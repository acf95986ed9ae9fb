"""What the user model learns of a recogniser's confidence scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dialog_gym.common.randomness import pick
from dialog_gym.users.hypotheses import ScoreList

# How many of the latest lists are kept, both for right first hypotheses and for wrong ones.
KEPT_LISTS = 1000


class ScoreMemory:
    """Keeps the scores of the real turns' hypotheses, and draws simulated ones from among them.

    It assumes nothing of their shape, so it suits any recogniser.

    :ivar right: The lists whose first hypothesis was right
    :ivar wrong: The lists whose first hypothesis was wrong
    """

    def __init__(self) -> None:
        self.right: list[ScoreList] = []
        self.wrong: list[ScoreList] = []

    def add(self, hypotheses: Mapping[str, float], meant: Sequence[str]) -> None:
        """Keep a real list.

        :param meant: The values that the user may have meant, given its goal
        """
        true_values = [value.lower() for value in meant]
        ranks = [rank for rank, value in enumerate(hypotheses) if value.lower() in true_values]
        seen = ScoreList([float(score) for score in hypotheses.values()], min(ranks, default=None))
        kept = self.right if seen.rank == 0 else self.wrong
        kept.append(seen)
        del kept[:-KEPT_LISTS]

    def draw(self, is_right: bool, rng: np.random.Generator) -> ScoreList | None:
        """Return scores for a simulated value, or ``None`` if no real value has had any."""
        if alike := self.right if is_right else self.wrong:
            return pick(alike, rng)
        # Until both kinds have been seen, nothing says that their scores differ.
        if others := self.right or self.wrong:
            return ScoreList(pick(others, rng).scores, 0 if is_right else None)
        return None

    def state_dict(self) -> dict[str, Any]:
        return {"lists": [[scores, rank] for scores, rank in (*self.right, *self.wrong)]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        lists = [ScoreList(*saved) for saved in state["lists"]]
        self.right = [seen for seen in lists if seen.rank == 0]
        self.wrong = [seen for seen in lists if seen.rank != 0]
