"""A domain's own wording: one table a slot, with a default for everything left out."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from dialog_gym.acts import BOOKING, TICKET
from dialog_gym.common.spelling import unknown_name
from dialog_gym.domains.slot_names import counted_noun, is_noun, readable_name

VALUE = "{value}"
MAX_PHRASE_LENGTH = 500


class SlotPhrases(NamedTuple):
    """How one slot is spoken of. Where there are several sentences, users draw one.

    :param name: What both sides call the slot
    :param agent_asks: The agent's question
    :param agent_tells: The agent's answer, with ``{value}``
    :param user_asks: The user's question
    :param user_tells: The user's wish, with ``{value}``
    :param cues: Other words by which people mean the slot
    :param synonyms: For a value, other words by which people mean it
    """

    name: str
    agent_asks: str
    agent_tells: str
    user_asks: Sequence[str]
    user_tells: Sequence[str]
    cues: Sequence[str] = ()
    synonyms: Mapping[str, Sequence[str]] = {}


ONE_TEXT = ("name", "agent_asks", "agent_tells")
WITH_VALUE = ("agent_tells", "user_tells")
TICKET_KEYS = ("name", "user_asks", "cues")


def fill(template: str, value: str) -> str:
    """Put a value into a sentence. ``str.format`` would let a sentence read attributes."""
    return template.replace(VALUE, value)


def slot_phrases(slot: str, phrases: Mapping[str, Any]) -> SlotPhrases:
    """Return a slot's wording: the domain's own, with a default for whatever it leaves out."""
    own: dict[str, Any] = {
        key: entry if key in ONE_TEXT else _listed(entry)
        for key, entry in phrases.get(slot, {}).items()
        if key != "synonyms"
    }
    synonyms = phrases.get(slot, {}).get("synonyms", {})
    own["synonyms"] = {value: _listed(words) for value, words in synonyms.items()}
    name = own.get("name", "booking" if slot == TICKET else readable_name(slot))
    return _defaults(slot, name)._replace(**own)


def _defaults(slot: str, name: str) -> SlotPhrases:
    if slot == TICKET:
        return SlotPhrases(name, "", "", ("Can you book it?", "Please book that for me."), ())
    if not is_noun(name):
        return SlotPhrases(
            name,
            f'Do you have a preference for "{name}"?',
            f'For "{name}", it says {VALUE}.',
            (f'What does it say for "{name}"?',),
            (f'For "{name}", I would like {VALUE}.',),
        )
    return SlotPhrases(
        name,
        f"How many {counted}?"
        if (counted := counted_noun(name))
        else f"What {name} would you like?",
        f"The {name} is {VALUE}.",
        (f"What is the {name}?", f"Can you tell me the {name}?"),
        (f"The {name} should be {VALUE}.", f"For the {name}, I would like {VALUE}."),
    )


def check_phrases(phrases: Mapping[str, Any], slots: Collection[str]) -> None:
    """Raise a ``ValueError`` that names the place and the cause, unless the phrases are sound."""
    if not isinstance(phrases, Mapping):
        raise ValueError(f"phrases must be a table with one table a slot, not {phrases!r}")
    for slot, table in phrases.items():
        place = f"phrases.{slot}"
        _check_known(place, "slot", slot, [*(s for s in slots if s != BOOKING), TICKET])
        if not isinstance(table, Mapping):
            raise ValueError(f'{place} must be a table, such as {{ name = "..." }}, not {table!r}')
        for key, entry in table.items():
            _check_known(place, "key", key, TICKET_KEYS if slot == TICKET else SlotPhrases._fields)
            if key == "synonyms":
                _check_synonyms(f"{place}.{key}", entry)
            else:
                texts = [entry] if key in ONE_TEXT else _listed(entry)
                _check_texts(f"{place}.{key}", texts, needs_value=key in WITH_VALUE)


def _listed(entry: Any) -> Sequence[Any]:
    return tuple(entry) if isinstance(entry, list | tuple) else (entry,)


def _check_known(place: str, kind: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        raise ValueError(f"{place}: {unknown_name(kind, str(word), known)}")


def _check_synonyms(place: str, entry: Any) -> None:
    if not isinstance(entry, Mapping):
        raise ValueError(f'{place} must be a table, such as {{ cheap = ["budget"] }}')
    for value, words in entry.items():
        _check_texts(f"{place}.{value}", _listed(words), needs_value=False)


def _check_texts(place: str, texts: Sequence[Any], needs_value: bool) -> None:
    if not texts:
        raise ValueError(f"{place} is empty; leave it out to get the default")
    for text in texts:
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"{place} must be text, not {text!r}")
        if len(text) > MAX_PHRASE_LENGTH:
            raise ValueError(f"{place} is longer than {MAX_PHRASE_LENGTH} characters")
        if needs_value and text.count(VALUE) != 1:
            raise ValueError(f"{place} needs {VALUE} exactly once: {text!r}")
        if {"{", "}"} & set(fill(text, "") if needs_value else text):
            allowed = f"only {VALUE} is" if needs_value else "nothing is"
            raise ValueError(f"{place} has braces, but {allowed} filled in here: {text!r}")
