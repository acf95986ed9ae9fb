"""The built-in parser, which reads typed English by the words of a domain."""

from collections.abc import Sequence

from dialog_gym.acts import DONTCARE, TICKET, Act
from dialog_gym.domains.domain import Domain
from dialog_gym.text.meaning import Meaning, Relation, Signal, Wish, stated_values
from dialog_gym.text.reading.combining import combine
from dialog_gym.text.reading.degrees import settle_adjectives
from dialog_gym.text.reading.doubts import doubts_of, is_uncounted_party, mark_lacking_names
from dialog_gym.text.reading.indifference import valueless_wishes
from dialog_gym.text.reading.lexicon import Cue
from dialog_gym.text.reading.party import count_party
from dialog_gym.text.reading.placing import place_values
from dialog_gym.text.reading.questions import requests_of, take_checks
from dialog_gym.text.reading.signals import old_booking_signals, signals_of
from dialog_gym.text.reading.spotting import Utterance
from dialog_gym.text.reading.vocabulary import vocabulary_of
from dialog_gym.text.reading.wishes import stated_wishes

MAX_TEXT_LENGTH = 1000
GREETING = Act("greeting")
# The intent of an utterance that states and asks nothing: that of the first cue here that it has.
BARE_INTENTS = {
    Cue.DONE: "thanks",
    **dict.fromkeys((Cue.NO, Cue.NOT, Cue.BAD, Cue.CANCEL, Cue.WITHDRAW, Cue.DROP), "deny"),
    Cue.THANKS: "thanks",
    **dict.fromkeys((Cue.YES, Cue.PRAISE), "confirm_answer"),
    Cue.BYE: "closing",
    Cue.AGAIN: "inform",
    Cue.UNSURE: "not_sure",
    Cue.ANY: "confirm_answer",
    Cue.CHECK: "confirm_question",
    Cue.UNDECIDED: "multiple_choice",
    Cue.WELCOME: "welcome",
    Cue.HELLO: "greeting",
}


def read(text: str, domain: Domain, heard: Act | None = None) -> Meaning:
    """Return all that a person's text means, with values as the domain spells them.

    :param text: At most 1,000 characters
    :param heard: The agent's act that the text answers
    """
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"A text may have {MAX_TEXT_LENGTH} characters, and this has {len(text)}")
    vocabulary = vocabulary_of(domain)
    utterance = Utterance(text, heard or GREETING, vocabulary)
    settle_adjectives(utterance)
    is_party_open = count_party(utterance)
    undecided = place_values(utterance)
    if signals := old_booking_signals(utterance):
        return Meaning(signals=frozenset(signals))
    if is_party_open:
        undecided.append(vocabulary.party or vocabulary.capacity or "")
    mark_lacking_names(utterance)
    checked = take_checks(utterance)

    wishes, wants_both = combine(stated_wishes(utterance), utterance)
    wishes += [Wish(slot, Relation.UNSURE) for slot in undecided]
    wishes += [*valueless_wishes(utterance, wishes)]
    doubts = [*doubts_of(utterance, {wish.slot for wish in wishes})]
    wishes += [doubt for doubt in doubts if isinstance(doubt, Wish)]
    unclear = [doubt for doubt in doubts if isinstance(doubt, str)]
    parties = [mark for mark in utterance.marks if is_uncounted_party(mark, utterance)]
    unchecked = [f"for {utterance.typed(mark)}" for mark in parties]

    wished = {wish.slot for wish in wishes if wish.values or wish.relation is Relation.ANY}
    asked, is_asking = requests_of(utterance, wished & stated_values(wishes).keys())
    requests = list(dict.fromkeys([*checked, *asked]))
    signals = {*signals_of(utterance, wishes), *[Signal.SEVERAL] * wants_both}
    intent, requests = _intent(utterance, wishes, requests, is_asking or bool(checked))
    return Meaning(wishes, tuple(requests), frozenset(signals), unclear, unchecked, intent)


def parse(text: str, domain: Domain, heard: Act | None = None) -> Act | None:
    """Return a user's text as a dialog act, or ``None`` if no act says any of it.

    An act has one value for a slot. Use ``read`` for wider wishes, such as "under 100".

    :param heard: The agent's act that the text answers
    """
    return read(text, domain, heard).act()


def slot_named(text: str, domain: Domain) -> str | None:
    """Return the first slot that a text names."""
    marks = Utterance(text, GREETING, vocabulary_of(domain)).marks
    return next((mark.slots[0] for mark in marks if mark.cue is Cue.NAME), None)


def _intent(
    utterance: Utterance, wishes: Sequence[Wish], requests: list[str], is_asking: bool
) -> tuple[str | None, list[str]]:
    """Return the intent of the nearest act, and its requests."""
    if is_asking:
        return "request", requests
    if informs := stated_values(wishes):
        if utterance.answers_offer and utterance.has(Cue.NO):
            return "deny", requests
        is_done = utterance.has(Cue.DONE) and set(informs.values()) == {DONTCARE}
        return "thanks" if is_done else "inform", requests
    if wishes and utterance.heard.intent == "request":
        return None, requests  # "Not Friday" leaves the question open.
    cues = {mark.cue for mark in utterance.marks}
    intent = next((intent for cue, intent in BARE_INTENTS.items() if cue in cues), None)
    names_booking = any(TICKET in mark.slots for mark in utterance.marks)
    if intent in (None, "greeting") and (requests or names_booking):
        return "request", requests or [TICKET]
    return intent, requests
