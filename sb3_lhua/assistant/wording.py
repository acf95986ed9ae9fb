"""The assistant's own sentences. The domain's phrases word the questions and the answers."""

from collections.abc import Collection, Mapping, Sequence

from dialog_gym.common.spelling import tidy
from dialog_gym.text.parser import MAX_TEXT_LENGTH
from dialog_gym.text.speaker import Speaker, listing

# A sentence, or several ways to put one. The first that wasn't heard just before is said.
Sentence = str | tuple[str, ...]

LONGEST_QUOTE = 60
NOT_UNDERSTOOD = ("Sorry, I didn't understand that.", "I'm afraid I still don't follow.")
TOO_LONG = f"Please keep a message under {MAX_TEXT_LENGTH} characters."
NO_ANSWER = ("Sorry, I can't answer that.", "I'm afraid I only know what can be booked.")
NO_HURRY = ("Take your time.", "There is no hurry.")
FRESH_START = "Let's start again."
OLD_BOOKING = (
    "Sorry, I can't cancel, change or look up an existing booking: I can only make new ones.",
    "I'm afraid I can't do anything about an existing booking.",
)
ONE_AT_A_TIME = ("I can only make bookings one at a time.", "I have to take them one at a time.")
WHAT_TO_BOOK = ("What would you like to book?", "Tell me what you are looking for.")
NEW_BOOKING = (
    'If you would like a new booking, say "book" and what it is for.',
    'For a new booking, please begin with the word "book".',
)
WHAT_TO_CHANGE = (
    "What would you like to change?",
    'Tell me what should be different, or say "book it" or "cancel".',
)
CHANGE_OR_STOP = (
    'Then tell me what to change, or say "cancel" to stop.',
    'Shall we change something? You can also say "cancel".',
)
NOT_BOOKED_YET = "Nothing is booked yet."
NO_OTHER_ROW = ("I have nothing else that meets your wishes.", "There is no other match.")
WHICH = ("Which would you like?", "Which of those would suit you?")
INSTEAD = ("Which would you like instead?", "Would one of those suit you?")
WOULD_IT_DO = ("Would that do instead?", "Would you take that, or change something else?")
GO_ON_WITHOUT = (
    "Could you put it another way, or shall I go on without it?",
    'Please put it another way, say "go on" to leave it out, or say "cancel" to stop.',
)
SHALL_I_BOOK = ("Shall I book it?", "Would you like me to book it?")
PLEASE_CONFIRM = (
    'Please say "yes" to book it, or tell me what to change.',
    "Shall I book it, yes or no?",
)
NOTHING_BOOKED = "All right, nothing is booked. Goodbye!"
ENDED = ("This conversation has ended, with nothing booked.", "Please start a new conversation.")
ENDED_BOOKED = (
    "This conversation has ended, and I can't change or cancel its booking.",
    "Please start a new conversation for another booking.",
)


def choose_wordings(sentences: Sequence[Sentence], just_said: Collection[str]) -> list[str]:
    """Word a reply so that it repeats no sentence of the reply before it."""
    chosen = []
    for sentence in sentences:
        ways = (sentence,) if isinstance(sentence, str) else sentence
        first = ways[0]
        again = "Once more, " + (
            first if first.startswith(("I ", "I'")) else first[0].lower() + first[1:]
        )
        chosen.append(next(way for way in (*ways, again, first) if way not in just_said))
    return chosen


def quoted(words: str) -> str:
    return f'"{_shortened(words)}"'


def _shortened(words: str) -> str:
    words = tidy(words)
    return words[:LONGEST_QUOTE] + "..." * (len(words) > LONGEST_QUOTE)


class Wording:
    """The sentences that name a domain's slots and values."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker, self._name = speaker, speaker.name

    def question(self, slot: str) -> Sentence:
        again = f'What shall I put down for "{self._name(slot)}"?'
        return self._speaker.phrases[slot].agent_asks, again

    def options(self, listed: str) -> Sentence:
        return f"I have {listed}.", f'You can choose {listed}, or say "any".'

    def available(self, slot: str, listed: str) -> Sentence:
        name = self._name(slot)
        return f"For the {name}, I have {listed}.", f"The {name} can be {listed}."

    def depends(self, slot: str) -> str:
        return f"The {self._name(slot)} depends on your choice, and will be in my offer."

    def unlisted(self, slot: str) -> str:
        return f"No {self._name(slot)} is listed for that."

    def lacking(self, slot: str, words: str) -> Sentence:
        wish = f"{quoted(words)} for the {self._name(slot)}"
        return f"Sorry, I don't have {wish}.", f"I'm afraid there is no {wish}."

    def no_match(self, slot: str, wishes: Mapping[str, str]) -> Sentence:
        """Say that the wish for a slot doesn't go with the other wishes."""
        others = self._speaker.values({s: _shortened(w) for s, w in wishes.items() if s != slot})
        wish = f"your wish for the {self._name(slot)} ({_shortened(wishes[slot])})"
        rest = f" together with the rest ({others})" if others else ""
        return f"Sorry, nothing matches {wish}{rest}.", f"I'm afraid I can't meet {wish}{rest}."

    def other_way(self, slot: str, listed: str) -> Sentence:
        name = self._name(slot)
        return (
            f"Or you could change the {name} to {listed}.",
            f"Another {name} would work too: {listed}.",
        )

    def unclear(self, words: Sequence[str]) -> Sentence:
        quotes = listing([*map(quoted, words)], "or")
        return f"Sorry, I don't have anything listed for {quotes}.", f"I can't check {quotes}."

    def offer(self, row: Mapping[str, str]) -> Sentence:
        values = self._speaker.values(row)
        return f"I can offer you this ({values}).", f"Here is my offer ({values})."

    def unchecked(self, words: Sequence[str]) -> Sentence:
        quotes = listing([*map(quoted, words)], "or")
        return f"I couldn't check {quotes}.", f"I can't promise {quotes}."

    def booked(self, row: Mapping[str, str]) -> str:
        return f"It is booked ({self._speaker.values(row)}). Thank you, and goodbye!"
