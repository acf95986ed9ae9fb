"""A user's real replies, as rows that a user model can be fitted to."""

from collections.abc import Sequence

import numpy as np

from dialog_gym.acts import TICKET, Act, Reply, Verdict
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.users.learned import FORMS, SEVERAL
from dialog_gym.users.situations import EVENTS, IS_TICKET, Observer, Situations, expected_values
from sb3_lhua.replay.episodes import replay
from sb3_lhua.user_model.scores import ScoreMemory

Examples = dict[str, np.ndarray]


def modelled_slots(task: Task, sees_goals: bool = True) -> list[str]:
    """Return the slots that can come up in a dialog. Without the goals, that is all of them."""
    domain = task.domain
    if not sees_goals:
        return list(domain.slots)
    spoken = {TICKET, *domain.ask, *domain.answer}
    for goal in (*domain.goals, *task.goals):
        spoken.update(goal.constraints, goal.requests)
    return [slot for slot in domain.slots if slot in spoken]


def examples_of(
    task: Task, transcript: Transcript, slots: Sequence[str], scores: ScoreMemory | None = None
) -> Examples:
    """Return a row for each of the user's replies: its situation, ``form``, ``labels``, ``known``.

    ``labels`` are the yes-or-no outputs side by side: end, success, then three for each slot.
    ``known`` marks those that the reply says anything about.

    :param scores: If given, it is shown each list of hypotheses in the replies
    """
    rows: list[Examples] = []
    observers: list[Observer] = []
    last_values = transcript.goal.constraints if transcript.goal else {}

    def add_row(dialog: Dialog, reply: Reply) -> None:
        if not observers:
            observers.append(Observer([dialog], slots))
        act = reply if isinstance(reply, Act) else Act("thanks")
        ends = isinstance(reply, Verdict)
        labels, known = [ends, reply is Verdict.SUCCESS], [True, ends]
        for slot in slots:
            value = act.informs.get(slot)
            misheard = False
            if value is not None:
                # A user who changes its mind in this reply means the new value.
                meant = (*expected_values(dialog, slot), last_values.get(slot, ""))
                misheard = value.lower() not in map(str.lower, meant)
                if scores and (hypotheses := act.hypotheses.get(slot)):
                    scores.add(hypotheses, meant)
            labels += [value is not None, slot in act.requests, misheard]
            known += [bool(act.informs), bool(act.requests), value is not None]
        form = (act.intent, min(len(act.informs), SEVERAL), min(len(act.requests), SEVERAL))
        outputs = {"form": FORMS.index(form), "labels": labels, "known": known}
        situation = observers[0].describe([0])._asdict()
        rows.append(situation | {name: np.array([value]) for name, value in outputs.items()})

    replay(task, transcript, on_reply=add_row)
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def situations_of(examples: Examples) -> Situations:
    return Situations(*(examples[name] for name in Situations._fields))


def for_other_slots(examples: Examples, slots: Sequence[str], rng: np.random.Generator) -> Examples:
    """Return another domain's examples over these slots.

    Each row's slots are dealt out at random, so the rows teach what holds for any slot and
    nothing about a particular one.
    """
    codes, count = examples["slot_codes"], len(examples["form"])
    by_slot = {name: examples[name][:, 2:].reshape(count, -1, 3) for name in ("labels", "known")}
    # The ticket comes first and the slots in play next, so that only idle ones are left out.
    importance = (codes & IS_TICKET) * 1e4 + by_slot["labels"].any(2) * 1e4 + (codes % 8)
    sources = np.argsort(-importance, axis=1, kind="stable")
    sources = sources[:, np.minimum(np.arange(len(slots)), codes.shape[1] - 1)]
    places = rng.random((count, len(slots))) - (np.array(slots) == TICKET)
    sources = np.take_along_axis(sources, places.argsort(1).argsort(1), axis=1)

    moved = {"slot_codes": np.take_along_axis(codes, sources, axis=1)}
    for name, values in by_slot.items():
        dealt = np.take_along_axis(values, sources[:, :, None], axis=1).reshape(count, -1)
        moved[name] = np.hstack([examples[name][:, :2], dealt])
    slot_free = examples["memory"][:, :, : len(EVENTS)]
    moved["memory"] = np.pad(slot_free, ((0, 0), (0, 0), (0, 2 * len(slots))))
    return examples | moved
