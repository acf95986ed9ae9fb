"""Fitting the user model to real dialogs."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import torch as th
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript
from sb3_lhua.replay.ring import Ring
from sb3_lhua.settings import Settings, build_component
from sb3_lhua.state import Stateful
from sb3_lhua.torch_utils import minimize, seeded_by
from sb3_lhua.user_model.examples import Examples, examples_of, situations_of
from sb3_lhua.user_model.networks import NETWORKS, Features, Logits, UserNetwork, features

# No single outcome counts as more of a surprise than this many nats.
MOST_SURPRISE = 5.0
# Habits are inferred from so many turns at most, which keeps the cost of an epoch level.
LATEST_TURNS = 4000
# A corpus's people are not this user, so all its turns together count as so many real ones.
CORPUS_WORTH = 30


class UserTrainer(Stateful):
    """Owns the user model, and the real turns that it learns from.

    :ivar scores: The model's memory of confidence scores, which is saved with the trainer
    :ivar surprise: How unexpected the latest real dialog was, in nats
    """

    saved = ("model", "optimizer", "examples", "scores", "rng", "surprise")

    def __init__(self, settings: Settings, slots: Sequence[str], rng: np.random.Generator) -> None:
        self.rng = rng
        self.steps = settings.user_model_steps
        with seeded_by(rng):
            choice = settings.user_network
            self.model = build_component("user_network", choice, UserNetwork, NETWORKS, slots)
        self.optimizer = self.model.make_optimizer()
        self.examples = Ring(settings.buffer_size)
        self.scores = self.model.scores
        self.surprise = 0.0

    def add(self, task: Task, transcript: Transcript) -> tuple[float, float]:
        """Keep a real dialog, and return the loss and accuracy on it before any training on it."""
        examples = examples_of(task, transcript, self.model.slots, self.scores)
        self.examples.extend(examples)
        return self.score(examples)

    def score(self, examples: Examples) -> tuple[float, float]:
        """Return the mean loss, and the share of replies whose likeliest version is all right."""
        forecast, labels = self.model.forecast(situations_of(examples)), examples["labels"]
        by_slot = np.stack(forecast[3:6], axis=2).reshape(len(labels), -1)
        chances = np.column_stack([forecast.end, forecast.success, by_slot])
        of_labels = np.where(examples["known"], np.where(labels, chances, 1 - chances), 1)
        goes_on = ~labels[:, 0]
        of_form = np.where(goes_on, forecast.form[np.arange(len(labels)), examples["form"]], 1)
        losses = -np.log(np.column_stack([of_labels, of_form]).clip(1e-9))
        self.surprise = min(float(losses[:, :2].sum()), MOST_SURPRISE)
        right_form = (forecast.form.argmax(1) == examples["form"]) | ~goes_on
        return float(losses.sum(1).mean()), float(((of_labels > 0.5).all(1) & right_form).mean())

    def train(self, rounds: int = 1) -> None:
        """Fit the model to the real turns, with ``user_model_steps`` gradient steps a round."""
        if not (count := len(self.examples)):
            return
        size = self.model.batch_size
        self.model.fit_outcomes(self.examples.newest(LATEST_TURNS), self.rng)
        worth, chances = self._weigh_turns()
        self.model.adjust_optimizer(self.optimizer, worth)
        if steps := rounds * (ceil(count / size) if self.steps == "sweep" else self.steps):
            sample = self.examples.take(self.rng.choice(count, steps * size, p=chances))
            labels, known = (th.from_numpy(sample[name]).float() for name in ("labels", "known"))
            columns = *features(situations_of(sample)), th.from_numpy(sample["form"]), labels, known
            for *inputs, form, labels, known in zip(*(c.split(size) for c in columns), strict=True):
                minimize(_loss(self.model(Features(*inputs)), form, labels, known), self.optimizer)

    def _weigh_turns(self) -> tuple[int, np.ndarray | None]:
        """Return how many real turns the examples are worth, and their shares if those differ."""
        # Only a corpus leaves it unknown whether the user hung up.
        is_real = self.examples["known"][:, 0]
        n_real, n_corpus = int(is_real.sum()), int((~is_real).sum())
        if not n_real or n_corpus <= CORPUS_WORTH:
            return len(is_real), None
        worth = n_real + CORPUS_WORTH
        return worth, np.where(is_real, 1, CORPUS_WORTH / n_corpus) / worth


def _loss(logits: Logits, form: th.Tensor, labels: th.Tensor, known: th.Tensor) -> th.Tensor:
    """Return the negative log-likelihood of a reply, averaged over the batch."""
    binary = th.cat([logits.end[:, None], logits.success[:, None], logits.slots.flatten(1)], 1)
    of_labels = binary_cross_entropy_with_logits(binary, labels, known, reduction="sum")
    goes_on = 1 - labels[:, 0]
    return (of_labels + cross_entropy(logits.form, form, reduction="none") @ goes_on) / len(form)
