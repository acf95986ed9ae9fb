"""Column names as words: ``pricerange`` is "price range", and ``leaveAt`` "departure time"."""

import re

# The words that column names are often glued from.
PARTS = frozenset(
    """
    address age allowed area arrival arrive at battery book brand business by car card category
    chain check city class code color colour computing constraints count critic cuisine date day
    departure destination distance doctor drive drop duration end family first food for format
    friendly good guests has hotel id in is kids last leave length level max meal memory min model
    movie name near nights number of off out party people phone pick place platform post price
    processor range rating restaurant room seat seats size start state stay street sys system table
    theater theatre time title to train type up user video warranty weight year zip
    """.split()  # noqa: SIM905
)
WHOLE_WORDS = {"pickup", "postcode", "dropoff", "checkin", "checkout"}
LONGEST_PART = max(map(len, PARTS))
SPELT_OUT = {
    "addr": "address",
    "arrive by": "arrival time",
    "arrives": "arrival time",
    "departs": "departure time",
    "from": "origin",
    "id": "ID",
    "leave at": "departure time",
    "mpaa": "MPAA",
    "num": "number of",
    "people": "number of people",
    "phone": "phone number",
    "sys": "system",
    "to": "destination",
    "zip": "zip code",
}
ENDS = {"from": "departure", "to": "arrival"}
ABBREVIATIONS = ("addr", "id", "mpaa", "num", "sys")
COUNTED = re.findall(
    r"\w+",
    "adults children days guests nights participants passengers patients players seats tickets",
)
NOT_NOUNS = re.compile(r"^(is|has|can|allowed|good for|near)\b|\b(allowed|friendly|at|by|to|from)$")


def readable_name(slot: str) -> str:
    """Return what a slot is called in a sentence."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\W]+", " ", slot).lower()
    words = [part for word in spaced.split() for part in _unglue(word) or [word]]
    if (name := " ".join(words)) in SPELT_OUT:
        return SPELT_OUT[name]
    if len(words) == 2 and words[0] in ENDS:
        return f"{ENDS[words[0]]} {words[1]}"
    return " ".join(SPELT_OUT[word] if word in ABBREVIATIONS else word for word in words) or slot


def is_noun(name: str) -> bool:
    """Whether "the ..." suits a name. It doesn't suit "kids allowed"."""
    return not NOT_NOUNS.search(name)


def counted_noun(name: str) -> str | None:
    """Return what a slot counts, such as "people" for "number of people", if it counts anything."""
    noun = name.removeprefix("number of ")
    return noun if noun != name or noun in COUNTED else None


def _unglue(word: str) -> list[str] | None:
    """Return the known words that a column name such as "pricerange" is glued from, if any."""
    if word in WHOLE_WORDS:
        return [word]
    splits: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        for start in range(max(0, end - LONGEST_PART), end):
            if start in splits and word[start:end] in PARTS:
                splits[end] = [*splits[start], word[start:end]]
                break
    return splits.get(len(word))
