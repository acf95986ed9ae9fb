"""Fitting the user model to real dialogs."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import torch as th
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from dialog_gym.acts import DONTCARE, TICKET, Act, Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.users.learned import FORMS, SEVERAL
from dialog_gym.users.situations import Situations, describe, expected_values
from sb3_lhua.replay.episodes import replay
from sb3_lhua.replay.ring import Ring
from sb3_lhua.settings import Settings, build_component
from sb3_lhua.state import Stateful
from sb3_lhua.torch_utils import minimize, seeded_by
from sb3_lhua.user_model.networks import NETWORKS, Features, Logits, UserNetwork, features

Examples = dict[str, np.ndarray]


def modelled_slots(task: Task) -> list[str]:
    """The slots that can come up in a dialog."""
    domain = task.domain
    spoken = {TICKET, *domain.ask, *domain.answer}
    for goal in (*domain.goals, *task.goals):
        spoken.update(goal.constraints, goal.requests)
    return [slot for slot in domain.slots if slot in spoken]


def examples_of(task: Task, transcript: Transcript, slots: Sequence[str]) -> Examples:
    """One row for each of the user's replies: the fields of ``Situations``, and ``labels``.

    ``labels`` are the yes-or-no outputs side by side: end, success, then three for each slot.
    ``known`` marks those that the reply says anything about.
    """
    rows: list[Examples] = []

    def add_row(dialog: Dialog, reply: Reply) -> None:
        act = reply if isinstance(reply, Act) else Act("thanks")
        ends = isinstance(reply, Verdict)
        labels, known = [ends, reply is Verdict.SUCCESS], [True, ends]
        for slot in slots:
            value = act.informs.get(slot)
            expected = [text.lower() for text in expected_values(dialog, slot)]
            misheard = (value or DONTCARE).lower() not in expected
            labels += [value is not None, slot in act.requests, misheard]
            known += [bool(act.informs), bool(act.requests), value is not None]
        form = (act.intent, min(len(act.informs), SEVERAL), min(len(act.requests), SEVERAL))
        outputs = {"form": FORMS.index(form), "labels": labels, "known": known}
        situation = describe([dialog], slots)._asdict()
        rows.append(situation | {name: np.array([value]) for name, value in outputs.items()})

    replay(task, transcript, on_reply=add_row)
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


class UserTrainer(Stateful):
    """Owns the user model, and the real turns that it learns from."""

    saved = ("model", "optimizer", "examples", "rng")

    def __init__(self, settings: Settings, slots: Sequence[str], rng: np.random.Generator) -> None:
        self.rng = rng
        self.steps = settings.user_model_steps
        with seeded_by(rng):
            choice = settings.user_network
            self.model = build_component("user_network", choice, UserNetwork, NETWORKS, slots)
        rate = self.model.learning_rate
        self.optimizer = th.optim.AdamW(self.model.parameters(), rate, fused=True)
        self.examples = Ring(settings.buffer_size)

    def add(self, task: Task, transcript: Transcript) -> tuple[float, float]:
        """Keep a real dialog. Returns the loss and accuracy on it, before any training on it."""
        examples = examples_of(task, transcript, self.model.slots)
        self.examples.extend(examples)
        return self.score(examples)

    @th.no_grad()
    def score(self, examples: Examples) -> tuple[float, float]:
        """The loss, and the share of replies whose likeliest version is right in every part."""
        *inputs, form, labels, known = _tensors(examples)
        logits = self.model(Features(*inputs))
        wrong_labels = ((_binary(logits) > 0) != labels.bool()) & known.bool()
        right_form = (logits.form.argmax(1) == form) | labels[:, 0].bool()
        accuracy = (right_form & ~wrong_labels.any(1)).float().mean()
        return float(_loss(logits, form, labels, known)), float(accuracy)

    def train(self) -> None:
        """Take ``user_model_steps`` gradient steps on the real turns."""
        size = self.model.batch_size
        steps = ceil(len(self.examples) / size) if self.steps == "sweep" else self.steps
        if not steps:
            return
        sample = self.examples.take(self.rng.integers(len(self.examples), size=steps * size))
        batches = zip(*(column.split(size) for column in _tensors(sample)), strict=True)
        for *inputs, form, labels, known in batches:
            minimize(_loss(self.model(Features(*inputs)), form, labels, known), self.optimizer)


def _tensors(examples: Examples) -> list[th.Tensor]:
    inputs = features(Situations(*(examples[name] for name in Situations._fields)))
    labels, known = (th.from_numpy(examples[name]).float() for name in ("labels", "known"))
    return [*inputs, th.from_numpy(examples["form"]), labels, known]


def _binary(logits: Logits) -> th.Tensor:
    return th.cat([logits.end[:, None], logits.success[:, None], logits.slots.flatten(1)], 1)


def _loss(logits: Logits, form: th.Tensor, labels: th.Tensor, known: th.Tensor) -> th.Tensor:
    """The negative log-likelihood of a reply, averaged over the batch."""
    binary = binary_cross_entropy_with_logits(_binary(logits), labels, known, reduction="sum")
    goes_on = 1 - labels[:, 0]
    return (binary + cross_entropy(logits.form, form, reduction="none") @ goes_on) / len(form)
