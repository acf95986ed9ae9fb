"""Acts as sentences, for both sides."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, NOMATCH, TICKET, Act
from dialog_gym.common.randomness import pick
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.phrases import fill, slot_phrases
from dialog_gym.goals import Goal

# What an intent says when it carries no slot.
AGENT_SAYS = {
    "request": "I have no more questions. Shall I go on?",
    "inform": "I have nothing to add.",
    "confirm_question": "Have I got all that right?",
    "confirm_answer": "Okay. Is there anything else?",
    "greeting": "Hello! How can I help?",
    "closing": "Goodbye.",
    "multiple_choice": "I have nothing for you to choose from yet. Shall I go on?",
    "thanks": "Thank you, and goodbye!",
    "welcome": "You're welcome. Shall I go on?",
    "deny": "No, I'm afraid not. Shall I go on?",
    "not_sure": "I'm not sure. Shall I go on?",
}
USER_SAYS = {
    "request": ("I have a question.",),
    "inform": ("As I said.", "Like I told you."),
    "confirm_question": ("Is that right?",),
    "confirm_answer": ("Yes.", "Yes, that's right."),
    "greeting": ("Hello.",),
    "closing": ("Goodbye.",),
    "multiple_choice": ("I can't decide.",),
    "thanks": ("Thanks, that's all.", "That's everything, thank you."),
    "welcome": ("You're welcome.",),
    "deny": ("No, that's not right.", "No, that's wrong."),
    "not_sure": ("I'm not sure.",),
}


def listing(items: Sequence[str], last: str = "and") -> str:
    """Return ``["a", "b", "c"]`` as "a, b and c"."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def some_of(items: Sequence[str], total: int, last: str = "or") -> str:
    """Return a list of the first few of ``total`` items, which says how many more there are."""
    more = total - len(items)
    return f"{', '.join(items)} and {more} more" if more else listing(items, last)


class Speaker:
    """Words the acts of one domain. Values stand as the table spells them."""

    def __init__(self, domain: Domain) -> None:
        self.phrases = {slot: slot_phrases(slot, domain.phrases) for slot in domain.slots}

    def name(self, slot: str) -> str:
        """Return what both sides call a slot."""
        return self.phrases[slot].name

    def agent(self, act: Act) -> str:
        """Return the agent's act as a sentence."""
        if BOOKING in act.informs:
            return self._booking(act.informs)
        if act.options:
            offer = listing(act.options, "or")
            question = "Which would you like?" if len(act.options) > 1 else "Will that do?"
            return f"For the {self.name(act.requests[0])}, I can offer {offer}. {question}"
        word = self._read_back if act.intent == "confirm_question" else self._agent_tells
        sentences = [word(slot, value) for slot, value in act.informs.items()]
        sentences += [self.phrases[slot].agent_asks for slot in act.requests]
        return " ".join(sentences) or AGENT_SAYS[act.intent]

    def user(self, act: Act, rng: np.random.Generator | None = None) -> str:
        """Return the user's act as a sentence. Without ``rng``, it has the first wording."""
        wordings = [self._user_tells(slot, value) for slot, value in act.informs.items()]
        is_asking = act.intent == "request" and bool(act.requests)
        if not is_asking and not (act.intent == "inform" and act.informs):
            wordings.append(USER_SAYS[act.intent])
        for slot in act.requests:
            wordings.append(self.phrases[slot].user_asks if is_asking else self._reminder(slot))
        return " ".join(ways[0] if rng is None else pick(ways, rng) for ways in wordings)

    def values(self, values: Mapping[str, str]) -> str:
        """Return slots with their values, as in "film: Night Ferry; date: any"."""
        words = {DONTCARE: "any", NOMATCH: "none"}
        return "; ".join(f"{self.name(s)}: {words.get(v, v)}" for s, v in values.items())

    def _booking(self, informs: Mapping[str, str]) -> str:
        details = self.values(
            {
                slot: value
                for slot, value in informs.items()
                if slot not in (BOOKING, TICKET) and value != DONTCARE
            }
        )
        details = f" ({details})" if details else ""
        if informs[BOOKING] == NOMATCH:
            return f"Sorry, I found nothing that matches{details}."
        return f"I have confirmed your {self.name(TICKET)}{details}."

    def _agent_tells(self, slot: str, value: str) -> str:
        if slot == TICKET:
            return "Sorry, nothing matches that." if value == NOMATCH else "That is available."
        if value == NOMATCH:
            return f"Sorry, I found no {self.name(slot)} for that."
        return fill(self.phrases[slot].agent_tells, value)

    def _read_back(self, slot: str, value: str) -> str:
        if value in (DONTCARE, NOMATCH):
            return f"So you have no {self.name(slot)} in mind?"
        return f"Did you say {value} for the {self.name(slot)}?"

    def _user_tells(self, slot: str, value: str) -> Sequence[str]:
        name = self.name(slot)
        if value == DONTCARE:
            return f"Any {name} is fine.", f"I don't mind about the {name}."
        if value == NOMATCH:
            return (f"You found no {name}.",)
        return [fill(template, value) for template in self.phrases[slot].user_tells]

    def _reminder(self, slot: str) -> Sequence[str]:
        need = "you to book it" if slot == TICKET else f"to know the {self.name(slot)}"
        return (f"I still need {need}.",)


speaker_of = lru_cache(8)(Speaker)


def goal_card(goal: Goal, domain: Domain) -> list[str]:
    """Return a goal as lines for the person who is to pursue it.

    The first line is a heading, the last is a remark, and each line between them is one item.
    """
    name = speaker_of(domain).name
    items = [f"  {name(slot)}: {value}" for slot, value in goal.constraints.items()]
    if goal.requests:
        items.append(f"  and find out {listing([f'the {name(slot)}' for slot in goal.requests])}")
    return [f"Your goal: get your {name(TICKET)}, with", *items, 'Anything else is "any".']
