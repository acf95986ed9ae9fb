"""Turning dialogs between people into transcripts, in which the agent does one thing a turn."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile, zip_longest

from dialog_gym.acts import BOOKING, TICKET, Act, Verdict
from dialog_gym.corpus.grounding import Grounder
from dialog_gym.corpus.turns import CorpusDialog, CorpusTurn, turns_of
from dialog_gym.dialogs.actions import inform
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript

THANKS = Act("thanks")
PROMPT = Act("confirm_answer")


def corpus_transcripts(dialogs: Iterable[CorpusDialog], task: Task) -> list[Transcript]:
    """Turn dialogs between people into transcripts that can be replayed on ``task``.

    **Values** become those of the table's closest row, so that the tracker finds a match where
    the people did. A user's earlier, different value stays different. Slots that the domain or
    that row lacks are left out, and so is a dialog in which the user says nothing else.

    **A turn in which the agent did several things** becomes the one that the user replied to: a
    booking, else a question that was answered, else the answer to a request. Several answered
    questions become several turns, among which the user's values are shared out. A turn that the
    task has no action for becomes ``confirm_answer`` ("anything else?").

    **A dialog with a booking** that the user didn't deny is a success, and ends with ``thanks``.
    If it stopped at the booking, the user's thanks is added, and no other reply is ever made up.
    A request whose answer was lost in the reduction is left out too, so that no success seems to
    ignore one. Any other dialog has ``success=None``, and ends with the user's last reply.

    :param dialogs: For each dialog, pairs of a speaker (``"user"`` or ``"agent"``) and an ``Act``
    :param task: An env's task, as ``env.unwrapped.task``
    :return: Transcripts without goals, whose turns are named by the task's actions
    """
    grounder, transcripts = Grounder(task.domain), []
    for number, dialog in enumerate(dialogs):
        try:
            turns = grounder.ground(turns_of(dialog), number)
        except ValueError as error:
            raise ValueError(f"Dialog {number + 1} of the corpus: {error}") from None
        unanswerable = set(task.domain.slots) - {*task.domain.answer, TICKET}
        replayed = _replay(turns, task, unanswerable)
        if replayed and replayed.transcript.success and replayed.tracker.pending:
            replayed = _replay(turns, task, unanswerable | {*replayed.tracker.pending})
        if replayed:
            transcripts.append(replayed.transcript)
    if not transcripts:
        raise ValueError(
            f"No user in the corpus speaks of a slot of {task.domain.name}, whose slots are "
            f"{list(task.domain.ask)}"
        )
    return transcripts


def _replay(turns: Sequence[CorpusTurn], task: Task, left_out: Collection[str]) -> Dialog | None:
    """Hold the dialog again, without the user's requests for the slots in ``left_out``."""
    turns = [
        turn._replace(requests=tuple(slot for slot in turn.requests if slot not in left_out))
        if turn.speaker == "user"
        else turn
        for turn in turns
    ]
    if not any(
        turn.speaker == "user" and {*turn.informs, *turn.requests} - {TICKET} for turn in turns
    ):
        return None
    # The envs' dialogs begin with the user's wishes, not with an exchange of greetings.
    opening, *rest = dropwhile(
        lambda turn: turn.speaker == "agent" or not (turn.informs or turn.requests), turns
    )
    dialog = Dialog(task)
    dialog.hear(_user_act(opening))
    is_accepted = False
    for agent, user in zip_longest(rest[::2], rest[1::2]):
        for act, reply in _exchanges(agent, user, dialog):
            _say(dialog, act)
            if dialog.out_of_turns:
                return dialog
            dialog.hear(reply)
            is_accepted = (is_accepted or BOOKING in act.informs) and reply.intent != "deny"
    if is_accepted and dialog.tracker.turn < task.max_turns:
        _say(dialog, THANKS)
        dialog.hear(Verdict.SUCCESS)
    return dialog


def _exchanges(
    agent: CorpusTurn, user: CorpusTurn | None, dialog: Dialog
) -> Iterator[tuple[Act, Act]]:
    """Yield the single acts that stand for the agent's turn, each with the user's reply."""
    tracker, domain = dialog.tracker, dialog.task.domain
    if agent.books:
        yield inform(tracker, BOOKING), _user_act(user) if user else THANKS
        return
    if user is None:
        return
    reply = _user_act(user)
    # An offer of choices that the user didn't ask for is a question.
    unasked_offers = [slot for slot in agent.offers if slot not in tracker.pending]
    questions = [
        slot for slot in dict.fromkeys((*agent.requests, *unasked_offers)) if slot in domain.ask
    ]
    answered = [slot for slot in questions if slot in user.informs]
    answers = [slot for slot in tracker.pending if slot in agent.informs]
    if answered:
        *earlier, last = answered
        for slot in earlier:
            yield Act("request", {}, (slot,)), Act("inform", {slot: user.informs[slot]})
        remaining = {slot: value for slot, value in user.informs.items() if slot not in earlier}
        yield Act("request", {}, (last,)), reply._replace(informs=remaining)
    elif answers:
        yield _answer(answers[0], agent, dialog), reply
    elif asked := [slot for slot in questions if slot in agent.requests]:
        yield Act("request", {}, (asked[0],)), reply
    elif user.informs or user.requests:
        yield Act("deny") if "deny" in agent.intents else PROMPT, reply


def _answer(slot: str, agent: CorpusTurn, dialog: Dialog) -> Act:
    value = agent.informs[slot]
    if slot in agent.offers and "multiple_choice" in dialog.task.actions.index:
        others = [option for option in dialog.tracker.options(slot) if option != value]
        return Act("multiple_choice", {}, (slot,), (value, *others[:2]))
    return Act("inform", {slot: value})


def _user_act(turn: CorpusTurn) -> Act:
    if "deny" in turn.intents:
        intent = "deny"
    elif turn.requests or turn.informs:
        intent = "request" if turn.requests else "inform"
    elif {"thanks", "closing"} & set(turn.intents):
        intent = "thanks"
    else:
        intent = turn.intents[0]
    return Act(intent, turn.informs, turn.requests)


def _say(dialog: Dialog, act: Act) -> None:
    """Say an act under the name of the task's closest action."""
    actions = dialog.task.actions
    if name := actions.name_of(act):
        dialog.say(actions.index[name], act)
    elif act.intent in ("thanks", PROMPT.intent) or BOOKING in act.informs:
        raise ValueError(f"A corpus needs an action for {act.intent!r}, which the task lacks")
    else:
        _say(dialog, PROMPT)
