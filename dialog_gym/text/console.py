"""Talking with a person through ``input`` and ``print``, in a terminal or a notebook."""

import shutil
import textwrap
from collections.abc import Mapping

from dialog_gym.acts import BOOKING, NOMATCH, TICKET, Act
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.transcript import printable
from dialog_gym.domains.domain import Domain
from dialog_gym.goals import Goal
from dialog_gym.text import catalogue
from dialog_gym.text.conventions import understand
from dialog_gym.text.meaning import Parser
from dialog_gym.text.parser import MAX_TEXT_LENGTH, parse, slot_named
from dialog_gym.text.reading.tokens import words_of
from dialog_gym.text.speaker import goal_card, listing, speaker_of

MARGIN = " " * len("agent: ")
GIVE_UP = Act("closing")
HELP = (
    'Type as you would talk. Say "any" where you have no preference.',
    "/list       what can be booked; /list SLOT shows more of one slot",
    "/goal       your goal again, if you have one",
    "/giveup     end this dialog",
    "/quit       leave, as Ctrl-C does",
)
# What people type for a command when they haven't read the help.
ALIASES = {
    **dict.fromkeys(("quit", "exit", "/exit"), "/quit"),
    **dict.fromkeys(("give up", "i give up", "/give up", "forget it", "start over"), "/giveup"),
    **dict.fromkeys(("help", "?"), "/help"),
}
ANSWERS = {"confirm_answer": True, "deny": False}


def show(*lines: str) -> None:
    width = shutil.get_terminal_size((100, 24)).columns
    for line in lines:
        print(textwrap.fill(printable(line), width, subsequent_indent=MARGIN))


def note(*lines: str) -> None:
    """Show remarks that are not the agent's own."""
    show(*(MARGIN + line for line in lines))


def read_line(prompt: str) -> str:
    """Return the next line that says anything. ``/quit`` interrupts, as Ctrl-C does."""
    while True:
        text = input(prompt).strip()
        text = ALIASES.get(text.lower().rstrip(".!"), text)
        if text.lower() == "/quit":
            raise KeyboardInterrupt
        if len(text) > MAX_TEXT_LENGTH:
            note(f"Please keep it under {MAX_TEXT_LENGTH} characters.")
        elif text:
            return text


def obey(line: str, domain: Domain, stated: Mapping[str, str], goal: Goal | None) -> None:
    """Carry out a command such as ``/list date``. An unknown one shows the help.

    :param stated: The values that the person has given so far
    """
    command, _, argument = line.lower().partition(" ")
    if command == "/list" and (slot := slot_named(argument, domain)):
        note(catalogue.offer(domain, slot, stated, catalogue.MANY))
    elif command == "/list":
        show("You can book, for example:")
        show(*(f"  {each}" for each in catalogue.overview(domain, stated)))
    elif command == "/goal" and goal:
        show(*goal_card(goal, domain))
    else:
        note(*HELP)


def recall_goal(goal: Goal, booking: Mapping[str, str] | None, domain: Domain) -> None:
    """Remind a person of their goal and of how the booking differs, before they judge it."""
    speaker = speaker_of(domain)
    note(f"You wanted {speaker.values(goal.constraints)}.")
    if not booking:
        note("Nothing was booked.")
    elif missed := [*map(speaker.name, goal.missed_by(booking))]:
        note(f"The booking doesn't have your {listing(missed)}.")
    if goal.requests:
        note(f"You were to find out: {listing([*map(speaker.name, goal.requests)])}.")


class Console:
    """One dialog's exchange with a person who pursues the dialog's goal."""

    def __init__(self, dialog: Dialog, parser: Parser) -> None:
        self.dialog, self.parser = dialog, parser
        self.tracker, self.domain = dialog.tracker, dialog.task.domain
        self.speaker = speaker_of(self.domain)

    def show_goal(self) -> None:
        show(*goal_card(self.dialog.goal, self.domain))

    def say(self, act: Act) -> None:
        show(f"agent: {self.speaker.agent(act)}")

    def listen(self) -> Act:
        """Ask until the person says something that moves the dialog on."""
        while True:
            text = read_line("you:   ")
            if text.lower() == "/giveup":
                return GIVE_UP
            if text.startswith("/"):
                obey(text, self.domain, self.tracker.filled, self.dialog.goal)
            elif act := understand(text, self.tracker, self.parser):
                act = self._spelt_as_goal(act)
                if act != GIVE_UP:
                    note(f"(understood: {self._gloss(act)})")
                return act
            else:
                self._explain_miss(text)

    def ask_verdict(self) -> bool:
        """Return whether the dialog worked, in the person's judgment."""
        booking = self.tracker.booking
        is_booked = booking.get(BOOKING, NOMATCH) != NOMATCH
        recall_goal(self.dialog.goal, booking if is_booked else None, self.domain)
        while True:
            act = parse(read_line("Did it work? [yes/no] "), self.domain)
            if act and act.intent in ANSWERS:
                return ANSWERS[act.intent]
            note("Please answer yes or no.")

    def _spelt_as_goal(self, act: Act) -> Act:
        """Where a table spells one value in several ways, take the way of the goal card."""
        wanted = self.dialog.goal.constraints
        informs = {
            slot: wanted[slot] if words_of(wanted.get(slot, "")) == words_of(value) != [] else value
            for slot, value in act.informs.items()
        }
        return act._replace(informs=informs)

    def _explain_miss(self, text: str) -> None:
        heard = self.tracker.agent_act
        if parse(text, self.domain, heard):
            show(f"agent: {self.speaker.agent(heard) if heard else 'What would you like?'}")
            note("(That takes a value, or a question. /help says more.)")
            return
        note("(I understood nothing of that as one value; no turn is spent. /help says more.)")
        if heard and heard.requests:
            note(f"({catalogue.offer(self.domain, heard.requests[0], self.tracker.filled)})")

    def _gloss(self, act: Act) -> str:
        """Return an act in a few words."""
        words = {"confirm_answer": "yes", "deny": "no", "thanks": "thanks"}
        parts = [words.get(act.intent, ""), self.speaker.values(act.informs)]
        parts += ["book it" if s == TICKET else f"{self.speaker.name(s)}?" for s in act.requests]
        return "; ".join(filter(None, parts)) or "go on"
