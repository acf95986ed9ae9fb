"""Talking with a person through ``input`` and ``print``, in a terminal or a notebook."""

import shutil
import textwrap

from dialog_gym.acts import BOOKING, NOMATCH, TICKET, Act
from dialog_gym.dialogs.dialog import Dialog
from dialog_gym.dialogs.transcript import printable
from dialog_gym.text import catalogue
from dialog_gym.text.conventions import amend, understand
from dialog_gym.text.parser import parse, slot_named
from dialog_gym.text.speaker import goal_card, listing, speaker_of
from dialog_gym.text.tokens import words_of

MAX_LINE_LENGTH = 1000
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


class Console:
    """One dialog's exchange with a person.

    :param has_goal: Whether the person pursues the dialog's goal, and not a wish of their own
    """

    def __init__(self, dialog: Dialog, has_goal: bool) -> None:
        self.dialog, self.has_goal = dialog, has_goal
        self.tracker, self.domain = dialog.tracker, dialog.task.domain
        self.speaker = speaker_of(self.domain)

    def show_goal(self) -> None:
        show(*goal_card(self.dialog.goal, self.domain))

    def show_catalogue(self) -> None:
        show("You can book, for example:")
        show(*(f"  {line}" for line in catalogue.overview(self.domain, self.tracker.filled)))

    def say(self, act: Act) -> None:
        show(f"agent: {self.speaker.agent(act)}")

    def listen(self) -> Act:
        """Ask until the person says something that moves the dialog on."""
        heard = self.tracker.agent_act
        if heard and heard.intent == "request" and heard.requests and not self.has_goal:
            note(f"({catalogue.offer(self.domain, heard.requests[0], self.tracker.filled)})")
        refused = None
        obstacles: list[str] = []
        while True:
            act = self._next_act(obstacles)
            if refused and act.informs:
                act = amend(refused, act)
            if act != GIVE_UP:
                note(f"(understood: {self._gloss(act)})")
            # Policies learn from goals that can be met, and don't recover from a failed search.
            obstacles = [] if self.has_goal else catalogue.obstacles(act, self.tracker)
            if not obstacles:
                return act
            note(*obstacles)
            refused = act if act.informs else refused

    def ask_verdict(self) -> bool:
        """Whether the dialog worked, in the person's judgment."""
        goal, booking = self.dialog.goal, self.tracker.booking
        note(f"You wanted {self.speaker.values(goal.constraints)}.")
        if booking.get(BOOKING, NOMATCH) == NOMATCH:
            note("Nothing was booked.")
        elif missed := [self.speaker.name(slot) for slot in goal.missed_by(booking)]:
            note(f"The booking doesn't have your {listing(missed)}.")
        if goal.requests:
            note(f"You were to find out: {listing([*map(self.speaker.name, goal.requests)])}.")
        while True:
            text = self._read("Did it work? [yes/no] ")
            act = parse(text, self.domain)
            if act and act.intent in ANSWERS:
                return ANSWERS[act.intent]
            note("Please answer yes or no.")

    def _next_act(self, obstacles: list[str]) -> Act:
        while True:
            text = self._read("you:   ")
            if text.startswith("/"):
                if self._obey(*text[1:].lower().partition(" ")[::2]):
                    return GIVE_UP
            elif act := understand(text, self.tracker):
                return self._spelt_as_goal(act)
            elif obstacles and parse(text, self.domain):
                note(*obstacles)
            else:
                self._explain_miss(text)

    def _spelt_as_goal(self, act: Act) -> Act:
        """Where a table spells one value in several ways, take the way of the goal card."""
        wanted = self.dialog.goal.constraints if self.has_goal else {}
        informs = {
            slot: wanted[slot] if words_of(wanted.get(slot, "")) == words_of(value) != [] else value
            for slot, value in act.informs.items()
        }
        return act._replace(informs=informs)

    def _read(self, prompt: str) -> str:
        while True:
            text = input(prompt).strip()
            text = ALIASES.get(text.lower().rstrip(".!"), text)
            if text.lower() == "/quit":
                raise KeyboardInterrupt
            if len(text) > MAX_LINE_LENGTH:
                note(f"Please keep it under {MAX_LINE_LENGTH} characters.")
            elif text:
                return text

    def _obey(self, command: str, argument: str) -> bool:
        """Carry out a command, and return whether it gives up the dialog."""
        if command == "giveup":
            return True
        if command == "list" and (slot := slot_named(argument, self.domain)):
            note(catalogue.offer(self.domain, slot, self.tracker.filled, catalogue.MANY))
        elif command == "list":
            self.show_catalogue()
        elif command == "goal" and self.has_goal:
            self.show_goal()
        else:
            note(*HELP)
        return False

    def _explain_miss(self, text: str) -> None:
        heard = self.tracker.agent_act
        if parse(text, self.domain, heard):
            show(f"agent: {self.speaker.agent(heard) if heard else 'What would you like?'}")
            note("(That takes a value, or a question. /help says more.)")
            return
        note("(I understood nothing of that; no turn is spent. /help says more.)")
        slots = heard.requests if heard and heard.requests else self.domain.ask
        if close := catalogue.similar(self.domain, slots, text):
            note(f"(Did you mean {listing(close, 'or')}?)")
        elif heard and heard.requests:
            note(f"({catalogue.offer(self.domain, heard.requests[0], self.tracker.filled)})")

    def _gloss(self, act: Act) -> str:
        """An act in a few words."""
        words = {"confirm_answer": "yes", "deny": "no", "thanks": "thanks"}
        parts = [words.get(act.intent, ""), self.speaker.values(act.informs)]
        parts += ["book it" if s == TICKET else f"{self.speaker.name(s)}?" for s in act.requests]
        return "; ".join(filter(None, parts)) or "go on"
