"""The English that every domain shares."""

from enum import Enum, auto


class Cue(Enum):
    """What a phrase signals."""

    VALUE = auto()
    SLOT = auto()  # names a slot
    ASKS = auto()  # asks for a slot by itself, as "how much" does
    QUESTION = auto()  # asks for the slot named next
    REMINDER = auto()  # repeats an earlier request
    BOOK = auto()
    ANY = auto()
    UNSURE = auto()
    NOT = auto()
    NONE_FOUND = auto()
    YES = auto()
    NO = auto()
    DONE = auto()
    THANKS = auto()
    BYE = auto()
    HELLO = auto()
    AGAIN = auto()
    CHECK = auto()
    UNDECIDED = auto()
    WELCOME = auto()
    OTHER = auto()  # holds a value's word, and means something else


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


CUES = {
    Cue.QUESTION: _phrases(
        """what, which, who, tell me, give me, show me, to know, let me know, do you know,
        find out, wondering, list, suggest, recommend, can i have the, can i get the"""
    ),
    Cue.REMINDER: _phrases("still need"),
    Cue.BOOK: _phrases("book, reserve, buy, purchase, go ahead, take it, do it, confirm"),
    Cue.ANY: _phrases(
        """any, anything, anywhere, anyone, whatever, whichever, wherever, whenever, either,
        don't care, don't really care, don't mind, don't really mind, doesn't matter,
        doesn't really matter, don't matter, no matter, no preference, not important, not fussed,
        not fussy, not bothered, not picky, flexible, up to you, you choose, you pick, you decide,
        skip, none, all the same, makes no difference, don't have a preference, idc, don't need"""
    ),
    Cue.UNSURE: _phrases("don't know, not sure, no idea, no clue, dunno, idk"),
    Cue.NOT: _phrases("not, instead of, rather than, except, anything but, other than"),
    Cue.NONE_FOUND: _phrases("found no"),
    Cue.YES: _phrases(
        """yes, y, yeah, yea, yep, yup, sure, ok, okay, k, alright, right, correct, exactly, fine,
        good, great, perfect, cool, nice, lovely, awesome, excellent, brilliant, wonderful, works,
        will do, of course, absolutely, indeed, no problem, not bad, why not, that's it, i did"""
    ),
    Cue.NO: _phrases("no, n, nope, nah, wrong, incorrect, mistake, cancel"),
    Cue.DONE: _phrases(
        """that's all, that's everything, that will be all, nothing else, nothing more, all set,
        done, nothing"""
    ),
    Cue.THANKS: _phrases("thanks, thank you, thx, ty, cheers, ta, appreciate"),
    Cue.BYE: _phrases("bye, goodbye, see you"),
    Cue.HELLO: _phrases("hello, hi, hey, good morning, good afternoon, good evening"),
    Cue.AGAIN: _phrases("as i said, like i said, told you, already said"),
    Cue.CHECK: _phrases("is that right"),
    Cue.UNDECIDED: _phrases("can't decide"),
    Cue.OTHER: _phrases("day after tomorrow"),
    Cue.WELCOME: _phrases("you're welcome"),
}

# Further cues for a slot whose name has one of these words.
RELATED = {
    "address": _phrases("where is it, located"),
    "area": _phrases("where, part of town, neighborhood"),
    "arrival": _phrases("arrive, arriving, get there, be there"),
    "cost": _phrases("how much, price"),
    "date": _phrases("day"),
    "day": _phrases("date"),
    "departure": _phrases("leave, leaving, depart, departing"),
    "duration": _phrases("how long"),
    "food": _phrases("cuisine"),
    "people": _phrases("how many, person, adult, guest, seat, of us, party"),
    "phone": _phrases("telephone, number"),
    "postcode": _phrases("postal code, zip"),
    "price": _phrases("how much, how expensive, cost"),
    "time": _phrases("when"),
}
# Words before a value that tell its slot, for a slot with one of these names.
LEADS_TO = {
    "arrival time": ("by",),
    "departure": ("from",),
    "departure time": ("at", "after"),
    "destination": ("to",),
    "number of people": ("for",),
    "origin": ("from",),
    "start time": ("at", "around"),
    "time": ("at", "around"),
}
TRUTH_WORDS = {"1": "yes", "true": "yes", "0": "no", "false": "no"}
PLACES_IN_LIST = {"first": 0, "former": 0, "second": 1, "middle": 1, "third": 2, "last": -1}
PLACES_IN_LIST["latter"] = -1


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUESTION_WORDS = _set("what which where when how who")
AUXILIARIES = _set("is are do does have has got can could will would")
CONJUNCTIONS = _set("and but so also then plus")
PREPOSITIONS = _set("at for from to by in on near after before around about")
# What may stand between a slot's name and its value, and between "not" and a value.
NAME_LINKS = _set(
    "is are was should must be of for the a an i we would like want need has do make it called"
)
LINKS = NAME_LINKS | PREPOSITIONS
# Everyday words. They are never taken for typos, nor for a value unless the context says so.
COMMON = LINKS | AUXILIARIES | CONJUNCTIONS | QUESTION_WORDS | frozenset(PLACES_IN_LIST)
COMMON |= _set(
    """
    able actually again ah all along already always am another anyway as ask asked available away
    back bad because been being best better big bit both bring but came change check choice choices
    choose close come coming course cheaper did different does doing down each earlier early else
    enough even ever every fact fair far feel few find free friend friends fun get gets getting give
    go goes going gone gonna guess had half hand happy having he hear heard help her here him his
    hmm home hope how however husband id idea if ill instead interested into its ive just keep kind
    know late later least left less let lets little live long look looking lot love made main makes
    man many may maybe me mean meant might mind mine more most much my myself name never new next
    now off oh old once one ones only open option options or other others our out over own part
    past per pick place plan play playing please possible prefer preferably probably put question
    quite rather ready real really run said same saw say see seeing seems set shall she show showing
    side since some someone something somewhere soon sorry sort sound sounds start starts stay
    still such take taking talk tell than that their them there these they thing things think this
    those though thought through till time times together too took total town try trying turn uh um
    under until up us use used using very wait wanna wanted wants watch way week well went were
    while whole why wife wish with without wonder work year yet you your youre
    """
)
