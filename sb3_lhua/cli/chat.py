"""``lhua chat``: book with a trained policy in a terminal, or teach one."""

import contextlib
import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from dialog_gym.goals import Goal
from dialog_gym.logs import MAX_RATING, LogEntry, append_entries
from dialog_gym.text.console import ANSWERS, note, obey, read_line, recall_goal, show
from dialog_gym.text.parser import parse
from sb3_lhua.cli.options import DomainFile, EnvId, EnvOptions, env_kwargs
from sb3_lhua.saving.locating import find_model

if TYPE_CHECKING:
    from sb3_lhua.assistant import Assistant, Conversation
    from sb3_lhua.assistant.teaching.teacher import Teacher

VERDICT_AND_RATING = re.compile(rf"(?P<verdict>\D*?)[\s,]*(?P<rating>[1-{MAX_RATING}])?")


def chat(
    model: Annotated[Path, typer.Argument(help="A saved model, or a folder of lhua train.")],
    learn: Annotated[
        bool,
        typer.Option("--learn", help="Teach the model, which is started if it doesn't exist."),
    ] = False,
    dialogs: Annotated[
        int | None, typer.Option(min=1, help="With --learn: stop after this many dialogs.")
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(help="With --learn: the log of dialogs. By default, beside the model."),
    ] = None,
    env_id: EnvId = None,
    domain: DomainFile = None,
    env_option: EnvOptions = None,
) -> None:
    """Book with a trained policy in your own words, or teach it by being its user."""
    from sb3_lhua.algorithms.with_env import load_with_env
    from sb3_lhua.assistant import Assistant
    from sb3_lhua.assistant.teaching.teacher import Course, open_teacher

    if not learn and (dialogs or log):
        raise ValueError("--dialogs and --log go with --learn")
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (gives input() arrow keys and history)

    file, kwargs = find_model(model), env_kwargs(domain, None, env_option)
    try:
        if learn:
            with open_teacher(Course(file, log, env_id, kwargs)) as teacher:
                task = teacher.env.get_wrapper_attr("task")
                teach(teacher, Assistant(teacher.model, task), dialogs)
        else:
            agent, env = load_with_env(file, env_id, **kwargs)
            book(Assistant(agent, env.get_wrapper_attr("task")))
    except (KeyboardInterrupt, EOFError):
        show("")
    if learn:
        show("Every finished dialog is kept. Run the same command to go on.")


def book(assistant: "Assistant") -> None:
    """Hold conversations with the person until something is booked."""
    show("Type as you would talk. /help lists the commands, and /quit leaves.")
    while not Terminal(assistant).converse().booking:
        note("(Nothing is booked. Here is a new dialog; /quit leaves.)")


def teach(teacher: "Teacher", assistant: "Assistant", dialogs: int | None) -> None:
    """Give the person goal cards, and learn from each dialog once it is in the log."""
    from sb3_lhua.assistant.teaching.records import finished_entry, model_names

    if not teacher.file.exists():
        show(f"{teacher.file} doesn't exist yet, so this starts a new model.")
    if missed := teacher.missed():
        show(f"Learning from {len(missed)} logged dialog(s) that the model doesn't have yet...")
    teacher.teach(missed)
    show(
        f"You are the user: pursue each goal in your own words. Dialogs go to {teacher.log}.",
        f"The model has had {teacher.model.real_dialogs} real dialog(s). /help lists the commands.",
    )
    (name,) = model_names([teacher.file])
    rng = np.random.default_rng()
    for _ in itertools.islice(itertools.count(), dialogs):
        while True:
            terminal = Terminal(assistant, assistant.task.draw_goal(rng))
            # Giving up before the first word only draws another card.
            if len(terminal.converse().words) > 1:
                break
        entry = finished_entry(terminal.conversation, terminal.goal, name)
        try:
            entry = terminal.ask_verdict(entry)
        finally:
            append_entries(teacher.log, [entry])
        if entry.transcript:
            teacher.teach([entry.transcript])
            note(f"(Saved {teacher.file}, with {teacher.model.real_dialogs} real dialog(s).)")


class Terminal:
    """One conversation, through ``input`` and ``print``.

    :param goal: The person's goal card, if they have one
    """

    def __init__(self, assistant: "Assistant", goal: Goal | None = None) -> None:
        self.goal, self.domain = goal, assistant.task.domain
        self.conversation = assistant.start(goal)

    def converse(self) -> "Conversation":
        """Talk until the conversation ends or the person gives up."""
        show("")
        obey("/goal" if self.goal else "/list", self.domain, {}, self.goal)
        show(f"agent: {self.conversation.greeting.text}")
        while not self.conversation.is_over:
            text = read_line("you:   ")
            if text.lower() == "/giveup":
                break
            if text.startswith("/"):
                obey(text, self.domain, self._stated(), self.goal)
            else:
                show(f"agent: {self.conversation.say(text).text}")
        return self.conversation

    def ask_verdict(self, entry: LogEntry) -> LogEntry:
        """Return the entry with the person's verdict, and their rating if they give one."""
        from sb3_lhua.assistant.teaching.records import with_verdict

        if not (self.goal and entry.booking):
            note("(Nothing is booked, so the dialog has failed.)")
            return entry
        recall_goal(self.goal, entry.booking, self.domain)
        note(f'You may add a rating from 1 (bad) to {MAX_RATING} (great), as in "yes 4".')
        while True:
            answer = VERDICT_AND_RATING.fullmatch(read_line("Did it work? [yes/no] "))
            if answer and (act := parse(answer["verdict"], self.domain)) and act.intent in ANSWERS:
                entry = with_verdict(entry, self.conversation, ANSWERS[act.intent])
                return replace(entry, rating=int(answer["rating"] or 0) or None)
            note("Please answer yes or no.")

    def _stated(self) -> dict[str, str]:
        """Return the values that the policy has heard from the person so far."""
        if not (so_far := self.conversation.transcript(success=False)):
            return {}
        acts = [so_far.opening, *(turn.user for turn in so_far.turns if turn.user)]
        return {slot: value for act in acts for slot, value in act.informs.items()}
