import itertools
import random
import re

import gymnasium as gym
import pytest

from benchmarks import customers
from dialog_gym import Act, Domain, Goal
from dialog_gym.acts import BOOKING
from sb3_lhua import LHUA
from sb3_lhua.assistant import Assistant
from tests.sb3_lhua.learners import tiny

ROWS = [
    {"kind": kind, "day": day, "time": time, "price": f"${price}", "phone": f"555-010{at}"}
    for at, (kind, day, time, price) in enumerate(
        [
            ("Massage", "Monday", "9:00am", 40),
            ("Massage", "Monday", "2:00pm", 30),
            ("Massage", "Friday", "6:00pm", 50),
            ("Sauna", "Friday", "9:00am", 20),
            ("No", "Saturday", "6:00pm", 60),
        ]
    )
]
SPA = Domain(rows=ROWS, ask=["kind", "day", "time", "people"], details={"people": [1, 2, 3]})
WHOLE_WISH = "a massage on Monday at 9am for 2"


class Repeater:
    """Stands in for a model, and takes the named actions in turn."""

    def __init__(self, task, *names):
        self.actions = itertools.cycle([task.actions.index[name] for name in names])

    def predict(self, observation, deterministic):
        return next(self.actions), None


def assistant_for(domain=SPA, names=("request",), parser=None, **env_kwargs):
    task = gym.make("DialogDomain-v0", domain=domain, **env_kwargs).unwrapped.task
    return Assistant(Repeater(task, *names), task, parser)


def talk(*texts, assistant=None):
    chat = (assistant or assistant_for()).start()
    return chat, [chat.say(text) for text in texts][-1]


def finish(chat, reply, **answers):
    """Answer questions from ``answers`` or with "any", and say yes to everything else."""
    for _ in range(15):
        if not reply.is_over:
            reply = chat.say(answers.get(reply.asks, "any") if reply.asks else "yes")
    return chat.booking


def test_a_whole_row_is_offered_and_only_a_yes_books_it():
    chat, reply = talk(WHOLE_WISH)
    assert (reply.offer, reply.booking) == (ROWS[0] | {"people": "2"}, None)
    for text in ("hmm", "blorp", "thanks", "what's the phone number?"):
        again = chat.say(text)
        assert (again.offer, again.booking, chat.is_over) == (reply.offer, None, False)
    assert "555-0100" in again.text
    done = chat.say("yes please")
    assert (done.booking, done.offer, done.is_over) == (reply.offer, None, True)
    assert chat.say("cancel that").booking == chat.booking == reply.offer
    assert [speaker for speaker, _ in chat.words] == ["agent"] + ["user", "agent"] * 6


def test_a_caller_that_changes_an_offer_changes_no_booking():
    chat, reply = talk(WHOLE_WISH)
    reply.offer["price"] = "$1"
    assert chat.say("yes").booking["price"] == "$40"


@pytest.mark.parametrize(
    "text", ["no, cancel that", "bye", "no", "I'd rather go to the beach today"]
)
def test_after_a_withdrawal_or_an_objection_a_yes_books_nothing(text):
    chat, reply = talk(WHOLE_WISH, text)
    assert reply.offer is None
    assert chat.say("yes").booking is None


@pytest.mark.parametrize(
    ("objection", "change"),
    [
        ("too expensive, anything cheaper?", {"price": "$30"}),
        ("a later one", {"time": "2:00pm"}),
        ("anything else?", {"time": "2:00pm"}),
        ("yes, but for 3", {"time": "9:00am", "people": "3"}),
        ("no, Friday", {"day": "Friday"}),
    ],
)
def test_an_objection_leads_to_another_offer(objection, change):
    chat, reply = talk("a massage for 2", "any", "any")
    assert reply.offer["price"] == "$40"
    reply = chat.say(objection)
    assert reply.booking is None
    assert reply.offer.items() >= change.items()


def test_a_wider_wish_is_narrowed_by_a_question_and_any_keeps_it():
    chat, reply = talk("a massage after 12 for one", "any")
    assert (reply.asks, reply.choices) == ("time", ("2:00pm", "6:00pm"))
    assert chat.say("any time").offer["time"] == "2:00pm"


def test_wishes_of_one_slot_narrow_each_other_or_are_replaced():
    assert finish(*talk("a massage after 10", "before 5pm"))["time"] == "2:00pm"
    assert finish(*talk("under 25", "make it under 45", "a massage", "morning"))["price"] == "$40"


def test_the_obstacle_is_named_and_the_rest_is_kept():
    chat, reply = talk("a sauna for 2 on Monday")
    assert (reply.asks, reply.choices, reply.offer) == ("day", ("Friday",), None)
    assert "day (Monday)" in reply.text
    assert chat.say("ok").offer == ROWS[3] | {"people": "2"}


def test_a_value_that_the_table_lacks_blocks_a_booking_until_it_is_replaced():
    chat, reply = talk("a massage on Sunday", "for 2", "at 9am", "that's all")
    assert '"Sunday"' in reply.text
    assert (reply.asks, reply.offer) == ("day", None)
    assert chat.say("Monday").offer == ROWS[0] | {"people": "2"}


def test_a_wish_that_fits_no_slot_is_asked_about_and_named_with_the_offer():
    chat, reply = talk(f"{WHOLE_WISH} with hot stones")
    assert '"hot stones"' in reply.text
    assert chat.say("no").offer is None
    reply = chat.say("never mind, go on")
    assert reply.offer
    assert '"hot stones"' in reply.text


def test_the_details_of_an_old_booking_make_no_new_one():
    chat, reply = talk("I want to cancel my booking", "it's the sauna on Friday, for 2")
    assert "existing booking" in reply.text
    assert finish(chat, reply) is None
    assert chat.say("then book a massage").asks == "day"


def test_every_choice_is_understood_as_it_stands():
    for choice in talk("I'd like to book")[1].choices:
        assert finish(*talk("I'd like to book", choice))["kind"] == choice


def test_starting_again_forgets_the_wishes():
    assert finish(*talk("a sauna", "start over", "on Monday"))["kind"] == "Massage"


def test_bad_input_is_refused_and_loses_nothing():
    chat, reply = talk(WHOLE_WISH, "x" * 1001)
    assert "1000 characters" in reply.text
    with pytest.raises(TypeError, match="must be a str"):
        chat.say(None)
    assert chat.say("yes").booking


def test_the_policy_chooses_the_questions_and_the_read_backs():
    names = ["request(people)", "confirm_question", "request(time)"]
    chat = assistant_for(names=names, actions="slots").start()
    assert chat.say("a massage").asks == "people"
    assert "Did you say 2" in chat.say("2").text
    assert chat.say("no").asks == "people"
    assert chat.say("3").asks == "time"


def test_the_policy_decides_when_to_book_once_the_basic_slots_are_known():
    domain = Domain(rows=ROWS, ask=["kind", "day", "time"], basic=["kind"])
    assert talk("a massage", assistant=assistant_for(domain, ["inform"]))[1].offer
    assert talk("a massage", assistant=assistant_for(domain, ["request"]))[1].asks == "day"
    assert talk("on Friday", assistant=assistant_for(domain, ["inform"]))[1].asks == "kind"


@pytest.mark.parametrize("actions", ["intents", "slots"])
@pytest.mark.parametrize("max_turns", [2, 40])
def test_any_policy_serves_people_without_a_filler_turn(actions, max_turns):
    task = assistant_for(names=["thanks"], actions=actions, max_turns=max_turns).task
    wanted = ROWS[2] | {"people": "3"}
    for name in task.actions.names:
        chat = Assistant(Repeater(task, name), task).start()
        reply = chat.say("a massage please")
        while not reply.offer:
            assert reply.asks
            reply = chat.say(wanted[reply.asks])
        assert chat.say("yes").booking == wanted


def test_no_sentence_is_heard_twice_running():
    lines = "blorp; hello; any; no; Sunday; cheaper; a sauna; 2; hmm; with a pool; what else?"
    rng, assistant = random.Random(0), assistant_for()
    for _ in range(20):
        chat = assistant.start()
        for text in rng.choices(lines.split("; "), k=6):
            chat.say(text)
            chat.say(text)
        said = [set(re.split(r"(?<=[.?!]) (?=[A-Z])", text)) for _, text in chat.words[::2]]
        assert not any(first & second for first, second in itertools.pairwise(said))


def test_conversations_are_independent_and_follow_a_new_model():
    assistant = assistant_for(names=["request(time)"], actions="slots")
    first, second = assistant.start(), assistant.start()
    assert first.say("a massage").asks == "time"
    assistant.model = Repeater(assistant.task, "request(people)")
    assert second.say("a sauna").asks == "people"
    assert finish(first, first.say("6pm"))["kind"] == "Massage"


def test_a_parser_of_ones_own_may_return_acts():
    acts = {"A": Act("inform", {"kind": "Sauna", "people": "2"}), "B": Act("confirm_answer")}
    assistant = assistant_for(parser=lambda text, domain, heard: acts.get(text))
    assert talk("A", "yes", assistant=assistant)[0].booking is None
    assert talk("A", "B", assistant=assistant)[0].booking == ROWS[3] | {"people": "2"}


def test_a_transcript_has_the_turns_that_were_heard_and_no_others():
    goal = Goal({"kind": "Massage", "day": "Friday"}, ["phone"])
    chat = assistant_for(names=["greeting"]).start(goal)
    assert chat.transcript(False) is None
    for text in ("a massage", "blorp", "Sunday", "Friday", "2", "phone number?", "yes"):
        chat.say(text)
    transcript = chat.transcript(True)
    assert (transcript.goal, transcript.success) == (goal, True)
    assert str(transcript.opening) == "request(kind=Massage, ticket?)"
    assert [(turn.action, str(turn.user)) for turn in transcript.turns] == [
        ("request", "inform(day=Friday)"),
        ("request", "inform(people=2)"),
        ("inform", "request(phone?)"),
        ("inform", "thanks()"),
        ("thanks", "None"),
    ]
    assert chat.transcript(True) == transcript


def test_a_transcript_ends_where_the_person_left_or_at_the_limit_of_turns():
    (turn,) = talk(WHOLE_WISH, "forget it")[0].transcript(False).turns
    assert (BOOKING in turn.agent.informs, turn.user) == (True, None)
    chat, reply = talk("a massage", assistant=assistant_for(max_turns=2))
    assert finish(chat, reply)
    assert (len(chat.transcript(True).turns), chat.transcript(True).success) == (2, False)


@pytest.mark.parametrize(
    ("use_masks", "goal"), [(False, None), (True, Goal({"moviename": "Velvet Monsoon"}))]
)
def test_a_saved_model_books_and_learns_from_the_conversation(tmp_path, use_masks, goal):
    tiny(LHUA, use_masks=use_masks).learn(total_dialogs=3).save(tmp_path / "model.zip")
    assistant = Assistant.load(tmp_path)
    chat = assistant.start(goal)
    answers = {"moviename": "Velvet Monsoon", "numberofpeople": "2"}
    booking = finish(chat, chat.say("two for Velvet Monsoon, under $19"), **answers)
    assert booking.items() >= answers.items()
    assert int(booking["price"][1:]) < 19
    assert assistant.model.learn_from([chat.transcript(True)]).real_dialogs == 4


@pytest.mark.parametrize("make", [customers.studio, customers.ferries])
def test_the_scripted_customers_get_no_wrong_booking(make):
    results = [result for result, _ in customers.outcomes(assistant_for(make()), make.__name__)]
    assert "wrong" not in results
    assert results.count("served") >= 0.85 * len(results)
