"""The default Q-network, which shares its weights across slots."""

from collections.abc import Sequence

import numpy as np
import torch as th
from torch import nn

from dialog_gym.acts import BOOKING, TICKET
from dialog_gym.dialogs.progress import MARKS
from sb3_lhua.q_learning.goal_guess import GoalGuesser
from sb3_lhua.q_learning.layout import Layout
from sb3_lhua.q_learning.usefulness import Uselessness

SLOT_WIDTH = 32
# Adam moves all weights alike. These factors let the state's value, which all actions share, move
# quickly, and keep the small differences between actions from being lost in noise.
VALUE_GAIN, ADVANTAGE_GAIN = 2.0, 0.4
# A guess is seldom near 1, as a flag that is set is. This factor makes up for that.
GUESS_GAIN = 3.0


class SlotSharedQNetwork(nn.Module):
    """Scores an action about a slot by the same weights for every slot.

    Each slot's flags, and a guess at what the goal still wants of it, pass through one shared
    layer, plus an embedding of the slot that starts at zero. The slots are pooled and joined to
    the rest of the observation, which gives a context. An action about a slot is scored from that
    slot and the context, and any other action from the context alone. So what is learned about
    one slot holds at once for the others.

    :param net_arch: The widths of the context's layers
    :param dueling: Whether a value of the state is added to every action's score
    :param useless_penalty: What is taken off the score of an action that looks useless
    """

    #: The weights that mean nothing in a domain with other slots.
    slot_specific = ("embedding", "guesser")

    clock: th.Tensor
    slot_entries: th.Tensor
    other_entries: th.Tensor
    order: th.Tensor

    def __init__(
        self,
        layout: Layout,
        net_arch: Sequence[int] = (64, 64),
        activation_fn: type[nn.Module] = nn.ReLU,
        dueling: bool = True,
        useless_penalty: float = 0.0,
    ) -> None:
        super().__init__()
        self.dueling, self.useless_penalty = dueling, useless_penalty
        self.uselessness = Uselessness(layout)
        subjects = {*layout.signature["order of asking"], *(slot for _, slot in layout.actions)}
        slots = [slot for slot in layout.slots if slot in subjects - {BOOKING, TICKET}]
        entries = dict(zip(layout.slots, layout.slot_entries.tolist(), strict=True))
        others = np.setdiff1d(np.arange(layout.size), layout.slot_entries).tolist()
        others += entries[BOOKING] + entries[TICKET]
        # The original observations give the turn as a one-hot, from which nothing generalises.
        turn = range(layout.size)[layout.slices["turn"]]
        others = [entry for entry in others if entry not in turn]
        clock = th.zeros(layout.size, 1)
        clock[turn, 0] = th.arange(len(turn)) / len(turn) if len(turn) > 1 else 1.0
        self.register_buffer("clock", 2 * clock, persistent=False)

        # The scores come as the slot-free actions', then each intent's for every slot.
        free = [action for action in layout.actions if action[1] not in slots]
        self.intents = list(dict.fromkeys(i for i, slot in layout.actions if slot in slots))
        scored = free + [(intent, slot) for slot in slots for intent in self.intents]
        for name, indices in {
            "slot_entries": [entry for slot in slots for entry in entries[slot]],
            "other_entries": others,
            "order": [scored.index(action) for action in layout.actions],
        }.items():
            self.register_buffer(name, th.tensor(indices), persistent=False)

        self.guesser = GoalGuesser(slots, len(layout.slot_parts), layout.size)
        self.slot_layer = nn.Linear(len(layout.slot_parts) + len(MARKS), SLOT_WIDTH)
        self.embedding = nn.Parameter(th.zeros(len(slots), SLOT_WIDTH))
        self.activation = activation_fn()
        layers: list[nn.Module] = []
        width = 2 * SLOT_WIDTH + len(others) + 1
        for size in net_arch:
            layers += [nn.Linear(width, size), activation_fn()]
            width = size
        self.context = nn.Sequential(*layers)
        self.sizes = [1, len(free), len(self.intents), len(self.intents) * SLOT_WIDTH]
        self.head = nn.Linear(width, sum(self.sizes))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, observations: th.Tensor) -> th.Tensor:
        """Return the Q-values of a batch of observations."""
        flags = self._flags(observations)
        # Only the goals teach the guesser, so that its guesses keep their meaning.
        with th.no_grad():
            guesses = GUESS_GAIN * self.guesser(observations, flags).sigmoid()
        slots = self.activation(self.slot_layer(th.cat([flags, guesses], 2)) + self.embedding)
        others, turn = observations.index_select(1, self.other_entries), observations @ self.clock
        context = self.context(th.cat([slots.mean(1), slots.amax(1), others, turn], 1))
        # For each intent, the context gives the weights with which every slot is scored.
        value, scores, biases, weights = self.head(context).split(self.sizes, 1)
        if self.intents:
            by_slot = th.baddbmm(biases[:, None], slots, weights.unflatten(1, (SLOT_WIDTH, -1)))
            scores = th.cat([scores, by_slot.flatten(1)], 1)
        prior = self.uselessness(observations) * -self.useless_penalty
        q_values = prior.add(scores.index_select(1, self.order), alpha=ADVANTAGE_GAIN)
        return q_values.add(value, alpha=VALUE_GAIN) if self.dueling else q_values

    def guess_loss(self, observations: th.Tensor, labels: th.Tensor) -> th.Tensor:
        """Return the cross-entropy of the guesses at the goal, given the guesser's ``labels``."""
        log_odds = self.guesser(observations, self._flags(observations))
        return nn.functional.binary_cross_entropy_with_logits(log_odds, labels)

    def _flags(self, observations: th.Tensor) -> th.Tensor:
        flags = observations.index_select(1, self.slot_entries)
        return flags.unflatten(1, (len(self.embedding), -1))
