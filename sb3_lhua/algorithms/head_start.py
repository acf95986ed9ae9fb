"""Starting from what another model, or a corpus of people's dialogs, has to teach."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import torch as th
from torch import nn

from dialog_gym.corpus import corpus_transcripts, ddq_corpus, read_corpus
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.logs import read_dialogs
from sb3_lhua.replay.episodes import replay_all
from sb3_lhua.saving.locating import find_model
from sb3_lhua.torch_utils import one_thread
from sb3_lhua.user_model.examples import examples_of, for_other_slots

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN
    from sb3_lhua.algorithms.lhua import LHUA

# The most turns that are carried over from another model, so that new ones soon outweigh them.
CARRIED_TURNS = 400


def take_head_start(model: "DialogDQN") -> None:
    """Give a new model what its settings ``start_from`` and ``pretraining_corpus`` name."""
    from sb3_lhua.algorithms import DialogDQN, load_model

    source, corpus = model.settings.start_from, model.settings.pretraining_corpus
    if source is None and corpus is None:
        return
    if isinstance(source, str | os.PathLike):
        model.carry_over(load_model(find_model(source)))
    elif isinstance(source, DialogDQN):
        model.carry_over(source)
    elif source is not None:
        raise ValueError(f"start_from must be a model or its path, not {source!r:.60}")
    if corpus is not None:
        take_in_corpus(model, corpus)
    # The settings say where the model started from, but don't keep a whole model or corpus.
    labels = {
        name: f"a {type(value).__name__} object"
        for name, value in (("start_from", source), ("pretraining_corpus", corpus))
        if not isinstance(value, str | os.PathLike | None)
    }
    model.adopt_settings(model.settings.model_copy(update=labels))
    model.arguments[1].update(labels)
    with one_thread():
        model.prepare()


def carry_over_q_network(model: "DialogDQN", source: "DialogDQN") -> None:
    """Copy the weights of another model's Q-network that mean the same on this task."""
    if type(model.q_net) is not type(source.q_net):
        raise ValueError(
            f"start_from has a {type(source.q_net).__name__}, and this model has a "
            f"{type(model.q_net).__name__}: give both the same q_network"
        )
    same_task = model.signature == source.signature
    if not same_task and not hasattr(model.q_net, "slot_specific"):
        raise ValueError("start_from another task needs the slot-shared Q-network in both models")
    if list(model.layout.slices) == list(source.layout.slices):
        for network in (model.q_net, model.q_net_target):
            _copy_weights(source.q_net, network, same_task)


def carry_over_user_model(model: "LHUA", source: "LHUA") -> None:
    """Copy another model's user network, and its latest real turns without their slots' names."""
    ours, theirs = model.user_trainer, source.user_trainer
    same_slots = ours.model.slots == theirs.model.slots
    if type(ours.model) is type(theirs.model):
        _copy_weights(theirs.model, ours.model, same_slots)
    ours.scores.load_state_dict(theirs.scores.state_dict())
    if len(theirs.examples):
        turns = theirs.examples.newest(CARRIED_TURNS)
        ours.examples.extend(
            turns if same_slots else for_other_slots(turns, ours.model.slots, ours.rng)
        )


def take_in_corpus(model: "DialogDQN", corpus: Any) -> None:
    """Give a corpus's turns to the simulated buffer and to any user model. None counts as real."""
    task = model.task
    transcripts: Iterable[Transcript] = corpus
    if corpus == "ddq":
        transcripts = ddq_corpus(task)
    elif isinstance(corpus, str | os.PathLike):
        is_log = os.fspath(corpus).endswith(".jsonl")
        transcripts = (
            read_dialogs(corpus) if is_log else corpus_transcripts(read_corpus(corpus), task)
        )

    # A dialog that is longer than the env allows still teaches up to that point.
    usable = [each.beginning(task.max_turns // 2) for each in transcripts if each.turns]
    dialogs = replay_all(task, usable, model.settings)
    if not dialogs:
        raise ValueError("The pretraining_corpus holds no dialog that fits this env")
    model.replay_buffer.add_episodes([episode for _, episode in dialogs], simulated=True)
    for transcript, episode in dialogs:
        if not model.settings.sees_goals:
            model.inferred_goals.add(episode.goal, task.domain, model.rng)
        if trainer := getattr(model, "user_trainer", None):
            examples = examples_of(task, transcript, trainer.model.slots)
            # A corpus has no verdicts, and doesn't mark hang-ups.
            examples["known"][:, :2] = False
            trainer.examples.extend(examples)


@th.no_grad()
def _copy_weights(source: nn.Module, target: nn.Module, same_slots: bool) -> None:
    """Copy each weight whose shape agrees, unless it belongs to particular slots that differ."""
    weights = dict(source.named_parameters())
    skipped = () if same_slots else getattr(target, "slot_specific", ())
    for name, weight in target.named_parameters():
        is_general = name.partition(".")[0] not in skipped
        if is_general and name in weights and weights[name].shape == weight.shape:
            weight.copy_(weights[name])
