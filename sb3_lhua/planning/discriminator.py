"""The network with which D3Q and Switch-DDQ tell real turns from simulated ones."""

from collections.abc import Sequence

import numpy as np
import torch as th
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from sb3_lhua.replay.episodes import Episode
from sb3_lhua.state import Stateful
from sb3_lhua.torch_utils import minimize, seeded_by

WIDTH = 128
LEARNING_RATE = 1e-3
DIALOGS_OF_EACH = 16
REAL_DIALOGS_KEPT = 256
KEEP_FROM, KEEP_TO = 0.45, 0.55


def sequence_of(episode: Episode) -> th.Tensor:
    """Return a row for each turn, with the observation after it and the sign of its reward."""
    return th.from_numpy(np.column_stack([episode.observations[1:], np.sign(episode.rewards)]))


class Discriminator(Stateful):
    """An LSTM over the dialog so far, which scores each turn as real or simulated."""

    saved = ("layers", "optimizer", "real", "rng")

    def __init__(self, observation_size: int, rng: np.random.Generator) -> None:
        self.rng = rng
        with seeded_by(rng):
            lstm = nn.LSTM(observation_size + 1, WIDTH, batch_first=True)
            self.layers = nn.ModuleList([lstm, nn.Linear(WIDTH, 1)])
        self.optimizer = th.optim.RMSprop(self.layers.parameters(), LEARNING_RATE)
        self.real: list[th.Tensor] = []

    def add_real(self, episode: Episode) -> None:
        """Keep a real dialog to train on, in place of the oldest if there are too many."""
        self.real = [*self.real, sequence_of(episode)][-REAL_DIALOGS_KEPT:]

    @th.no_grad()
    def scores(self, episodes: Sequence[Episode]) -> np.ndarray:
        """Return the probability that each turn is real, for all the dialogs' turns in order."""
        return self._logits([sequence_of(episode) for episode in episodes]).sigmoid().numpy()

    def keeps(self, episodes: Sequence[Episode]) -> np.ndarray:
        """Return D3Q's choice of turns: those that seem about as likely real as simulated."""
        scores = self.scores(episodes)
        return (scores >= KEEP_FROM) & (scores <= KEEP_TO)

    def train(self, simulated: Sequence[Episode]) -> None:
        """Take one gradient step on real and simulated dialogs, with the two weighted equally."""
        if not self.real:  # A model with a head start plans before its first real dialog.
            return
        real = [self.real[i] for i in self.rng.integers(len(self.real), size=DIALOGS_OF_EACH)]
        picks = self.rng.integers(len(simulated), size=DIALOGS_OF_EACH)
        logits = self._logits(real + [sequence_of(simulated[i]) for i in picks])
        n_real = sum(map(len, real))
        softplus = nn.functional.softplus
        loss = softplus(-logits[:n_real]).mean() + softplus(logits[n_real:]).mean()
        minimize(loss, self.optimizer)

    def _logits(self, sequences: list[th.Tensor]) -> th.Tensor:
        lstm, head = self.layers
        logits = head(lstm(pad_sequence(sequences, batch_first=True))[0]).squeeze(2)
        lengths = th.tensor([len(sequence) for sequence in sequences])
        return logits[th.arange(logits.shape[1]) < lengths[:, None]]
