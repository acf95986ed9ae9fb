"""Networks that forecast the user's reply."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch as th
from torch import nn

from dialog_gym.acts import INTENTS
from dialog_gym.dialogs.progress import Shortfalls
from dialog_gym.users.learned import FORMS, Forecast
from dialog_gym.users.situations import (
    ACTED_ON,
    EVENTS,
    MOVES,
    N_SLOT_FLAGS,
    Situations,
    unpack_flags,
)
from sb3_lhua.user_model.examples import Examples, situations_of
from sb3_lhua.user_model.outcomes import Outcomes
from sb3_lhua.user_model.relevance import form_prior, slot_prior
from sb3_lhua.user_model.scores import ScoreMemory

N_SHORTFALLS = len(Shortfalls._fields)
N_TURN_FEATURES = len(MOVES) + len(INTENTS) + N_SHORTFALLS
SLOT_OUTPUTS = ("informs", "requests", "misheard")
# This weakens the prior on the rate of mishearing, so that a clear channel soon counts as one.
NOISE_GAIN = 6.0


class Features(NamedTuple):
    """B situations over S slots, as a network takes them.

    :param slots: (B, S, flags)
    :param summary: (B, 2 * flags) The flags of the slot acted on, then those that any slot has
    :param turn: (B, ...) The agent's move and the user's last intent, one-hot, then shortfalls
    :param memory: (B, 2 * len(EVENTS)) How often each event has happened, in all and since the
        booking, on a scale that levels off at 1
    :param form_prior: (B, forms) The log-odds of each form of reply, before any real turn
    :param slot_prior: (B, S, 3) The same for each slot's outputs
    """

    slots: th.Tensor
    summary: th.Tensor
    turn: th.Tensor
    memory: th.Tensor
    form_prior: th.Tensor
    slot_prior: th.Tensor


def features(situations: Situations) -> Features:
    codes = situations.slot_codes
    acted_on = np.bitwise_or.reduce(codes * (codes & ACTED_ON > 0), axis=1)
    summary = np.hstack([unpack_flags(acted_on), unpack_flags(np.bitwise_or.reduce(codes, axis=1))])
    turn = np.hstack(
        [
            situations.moves[:, None] == np.arange(len(MOVES)),
            situations.last_intents[:, None] == np.arange(len(INTENTS)),
            situations.shortfalls,
        ],
        dtype=np.float32,
    )
    counts = situations.memory[:, :2, : len(EVENTS)].reshape(len(codes), -1).astype(np.float32)
    priors = form_prior(acted_on, situations.moves, situations.shortfalls), slot_prior(codes)
    memory = counts / (counts + 2)
    return Features._make(
        [*map(th.from_numpy, (unpack_flags(codes), summary, turn, memory)), *priors]
    )


class Logits(NamedTuple):
    """``end`` and ``success`` are (B,), ``form`` is (B, forms) and ``slots`` is (B, S, 3)."""

    end: th.Tensor
    success: th.Tensor
    form: th.Tensor
    slots: th.Tensor


class UserNetwork(nn.Module):
    """A ``dialog_gym.UserModel`` in torch. A subclass maps ``Features`` to ``Logits``."""

    learning_rate = 1e-3
    batch_size = 16

    def __init__(self, slots: Sequence[str]) -> None:
        super().__init__()
        self.slots = tuple(slots)
        self.scores = ScoreMemory()

    def make_optimizer(self) -> th.optim.Optimizer:
        """Return the optimiser that trains the network."""
        return th.optim.AdamW(self.parameters(), self.learning_rate, fused=True)

    def adjust_optimizer(self, optimizer: th.optim.Optimizer, turns: int) -> None:
        """Suit the optimiser to the number of real turns. This comes before each run of steps."""

    def fit_outcomes(self, examples: Examples, rng: np.random.Generator) -> None:
        """Fit whatever is not learned by gradient steps. This comes before each run of them."""

    @th.inference_mode()
    def forecast(self, situations: Situations) -> Forecast:
        logits = self(features(situations))
        per_slot = logits.slots.sigmoid().numpy()
        return Forecast(
            logits.end.sigmoid().numpy(),
            logits.success.sigmoid().numpy(),
            logits.form.softmax(1).numpy(),
            *per_slot.transpose(2, 0, 1),
        )


class MultiTaskNetwork(UserNetwork):
    """The paper's: two shared layers, then a head each for the act, the reward and the end."""

    def __init__(self, slots: Sequence[str], width: int = 80) -> None:
        super().__init__(slots)
        inputs = len(slots) * N_SLOT_FLAGS + N_TURN_FEATURES
        self.shared = nn.Sequential(*_layer(inputs, width), *_layer(width, width))
        self.act, self.reward, self.end = (
            nn.Sequential(*_layer(width, width), nn.Linear(width, outputs))
            for outputs in (len(FORMS) + len(slots) * len(SLOT_OUTPUTS), 1, 1)
        )

    def forward(self, inputs: Features) -> Logits:
        hidden = self.shared(th.cat([inputs.slots.flatten(1), inputs.turn], 1))
        act = self.act(hidden)
        return Logits(
            self.end(hidden).squeeze(1),
            self.reward(hidden).squeeze(1),
            act[:, : len(FORMS)],
            act[:, len(FORMS) :].unflatten(1, (-1, len(SLOT_OUTPUTS))),
        )


class SlotSharedNetwork(UserNetwork):
    """Treats all slots alike, so that what it sees of one slot teaches it about the others."""

    learning_rate = 2e-2
    batch_size = 64
    slot_specific = ("opening_bias",)

    def __init__(self, slots: Sequence[str], width: int = 64, slot_width: int = 32) -> None:
        super().__init__(slots)
        self.context = nn.Sequential(*_layer(2 * N_SLOT_FLAGS + N_TURN_FEATURES, width))
        self.heads = nn.Linear(width, 1 + len(FORMS) + slot_width)
        self.slot_input = nn.Linear(N_SLOT_FLAGS, slot_width, bias=False)
        self.slot_output = nn.Linear(slot_width, len(SLOT_OUTPUTS))
        # Which slots people open with is the one thing that depends on a slot's identity.
        self.opening_bias = nn.Parameter(th.zeros(len(slots), len(SLOT_OUTPUTS)))
        self.outcome = MonotoneOutcome()

    def forward(self, inputs: Features) -> Logits:
        hidden = self.context(th.cat([inputs.summary, inputs.turn], 1))
        end, form, context = self.heads(hidden).tensor_split([1, 1 + len(FORMS)], 1)
        slots = self.slot_output((self.slot_input(inputs.slots) + context[:, None]).relu())
        is_opening = inputs.turn[:, MOVES.index("opening"), None, None]
        slots = slots + is_opening * self.opening_bias
        return Logits(end.squeeze(1), self.outcome(inputs.turn), form, slots)


class MonotoneOutcome(nn.Module):
    """The odds of success, which a shortfall can lower but never raise.

    A dialog gives one outcome, so a free network would have a handful of examples, and the
    policy would exploit its guesses. How much each shortfall costs is learned.
    """

    def __init__(self) -> None:
        super().__init__()
        self.by_move = nn.Parameter(th.zeros(len(MOVES)))
        self.costs = nn.Parameter(th.zeros(N_SHORTFALLS))

    def forward(self, turn: th.Tensor) -> th.Tensor:
        # The factors let the costs move faster than the rest, so that they take a failure's blame.
        costs = 4 * nn.functional.softplus(2 * self.costs)
        return turn[:, : len(MOVES)] @ self.by_move * 2 - turn[:, -N_SHORTFALLS:] @ costs


class HabitNetwork(UserNetwork):
    """The default: a slot-shared network for what the user says, and ``Outcomes`` for the end.

    What the dialog's history and a slot's identity add starts at zero and decays, so the network
    uses them only when the real turns keep calling for it.
    """

    learning_rate = 2e-2
    turns_at_full_rate = 80
    batch_size = 64
    slot_specific = ("opening_bias", "subject_input", "slot_noise")
    # The precisions of Gaussian priors on the weights of history and identity, and on the others.
    history_precision, precision = 10.0, 0.7
    # How much the prior of ``relevance`` counts for.
    relevance = 1.0

    def __init__(self, slots: Sequence[str], width: int = 64, slot_width: int = 32) -> None:
        super().__init__(slots)
        self.context = nn.Linear(2 * N_SLOT_FLAGS + N_TURN_FEATURES, width)
        self.heads = nn.Linear(width, len(FORMS) + slot_width)
        self.slot_input = nn.Linear(N_SLOT_FLAGS, slot_width, bias=False)
        self.slot_output = nn.Linear(slot_width, 2)
        self.opening_bias = nn.Parameter(th.zeros(len(slots), 2))
        # Whether a value is misheard depends on the channel, and not on the dialog.
        self.noise = nn.Parameter(th.zeros(1))
        self.slot_noise = nn.Parameter(th.zeros(len(slots), 1))
        self.memory_input = nn.Parameter(th.zeros(2 * len(EVENTS), width))
        self.subject_input = nn.Parameter(th.zeros(len(slots), width))
        self.outcomes = Outcomes()

    def make_optimizer(self) -> th.optim.Optimizer:
        doubted = [self.memory_input, self.subject_input, self.slot_noise]
        others = [weight for weight in self.parameters() if all(weight is not w for w in doubted)]
        groups = [
            {"params": others, "precision": self.precision},
            {"params": doubted, "precision": self.history_precision},
        ]
        return th.optim.Adam(groups, self.learning_rate, fused=True)

    def adjust_optimizer(self, optimizer: th.optim.Optimizer, turns: int) -> None:
        # As the data grows, the prior counts for less, and the noise of large steps for more.
        for group in optimizer.param_groups:
            group["weight_decay"] = group["precision"] / turns
            group["lr"] = self.learning_rate * min(1, max(0.1, self.turns_at_full_rate / turns))

    def forward(self, inputs: Features) -> Logits:
        hidden = self.context(th.cat([inputs.summary, inputs.turn], 1))
        hidden = hidden.addmm(inputs.memory, self.memory_input)
        hidden = hidden.addmm(inputs.slots[:, :, 0], self.subject_input).relu()
        form, context = self.heads(hidden).tensor_split([len(FORMS)], 1)
        slots = self.slot_output((self.slot_input(inputs.slots) + context[:, None]).relu())
        is_opening = inputs.turn[:, MOVES.index("opening"), None, None]
        misheard = (NOISE_GAIN * self.noise + self.slot_noise).expand(len(form), -1, 1)
        slots = th.cat([slots.addcmul(is_opening, self.opening_bias), misheard], 2)
        slots = slots.add(inputs.slot_prior, alpha=self.relevance)
        # The end and the success come from ``outcomes`` instead.
        unused = th.zeros(len(form))
        return Logits(unused, unused, form.add(inputs.form_prior, alpha=self.relevance), slots)

    def forecast(self, situations: Situations) -> Forecast:
        end, success = self.outcomes.forecast(situations)
        return super().forecast(situations)._replace(end=end, success=success)

    def fit_outcomes(self, examples: Examples, rng: np.random.Generator) -> None:
        is_known = examples["known"][:, 0]
        if not is_known.any():
            return
        situations = Situations(*(column[is_known] for column in situations_of(examples)))
        ended, won = examples["labels"][is_known, :2].T
        self.outcomes.fit(situations, ended, won, rng)

    def get_extra_state(self) -> dict[str, Any]:
        return self.outcomes.state_dict()

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.outcomes.load_state_dict(state)


def _layer(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.ReLU()]


NETWORKS: dict[str, type[UserNetwork]] = {
    "habits": HabitNetwork,
    "slot-shared": SlotSharedNetwork,
    "multi-task": MultiTaskNetwork,
}
