"""How actions become acts; masks; the rule agent."""

import pytest

from dialog_gym import Goal


def test_the_tracker_supplies_each_intents_slot(cinema):
    talk = cinema()
    assert str(talk.tracker.user_act) == "request(film=Tide, time?)"
    assert talk.say("request") == "request(city?) / inform(city=Avon)"
    # The user asked for the time, so the agent doesn't.
    assert talk.say("request") == "request(price?) / inform(price=I do not care)"
    assert talk.say("inform") == "inform(time=6pm) / request(ticket?)"
    assert talk.say("inform").endswith("time=6pm, taskcomplete=Ticket Available) / thanks()")
    talk.say("thanks")
    assert talk.info == {"is_success": True}


def test_requests_are_answered_oldest_first(cinema):
    talk = cinema(goal=Goal({"film": "Tide"}, ["time", "price"]))
    while len(talk.tracker.pending) < 2:
        talk.say("confirm_answer")
    for slot in list(talk.tracker.pending):
        assert talk.say("inform").startswith(f"inform({slot}=")


def test_multiple_choice_offers_the_commonest_values_and_the_user_picks(cinema):
    talk = cinema()
    agent, user = talk.say("multiple_choice").split(" / ")
    assert agent == "multiple_choice(time?, 8pm | 6pm)"
    assert user in ("inform(time=8pm)", "inform(time=6pm)")
    assert not talk.tracker.pending


def test_a_read_back_takes_the_latest_unconfirmed_value(cinema):
    talk = cinema()
    talk.say("request")
    assert talk.say("confirm_question") == "confirm_question(city=Avon) / confirm_answer()"
    assert talk.say("confirm_question") == "confirm_question(film=Tide) / confirm_answer()"
    assert talk.say("confirm_question").startswith("confirm_question() /")


@pytest.mark.parametrize("intent", ["greeting", "welcome", "deny", "not_sure"])
def test_some_intents_only_spend_a_turn(cinema, intent):
    talk = cinema()
    assert talk.say(intent) == f"{intent}() / request(time?)"
    assert (talk.reward, talk.ended, talk.tracker.filled) == (-1, False, {"film": "Tide"})


def test_a_value_that_no_matching_row_has_is_no_match(cinema):
    talk = cinema(actions="slots")
    assert talk.say("request(city)", "inform(price)").startswith("inform(price=NO VALUE MATCHES")


def test_intent_masks_follow_the_dialog(cinema):
    talk = cinema()
    always = {"inform", "confirm_answer"}
    assert talk.allowed() == always | {"request", "multiple_choice", "confirm_question"}
    talk.say("request", "request", "confirm_question", "confirm_question", "inform")
    assert talk.allowed() == always
    talk.say("inform")
    assert talk.allowed() == always | {"thanks"}


def test_slot_masks_follow_the_dialog(cinema):
    talk = cinema(actions="slots")
    always = {"confirm_answer", "inform(taskcomplete)", "confirm_question"}
    assert talk.allowed() == always | {"request(city)", "request(price)", "inform(time)"}
    talk.say("request(city)", "inform(time)", "inform(taskcomplete)")
    assert talk.allowed() == always | {"request(price)", "thanks"}


def test_slot_masks_allow_asking_again_after_a_denial(cinema):
    talk = cinema(actions="slots")
    assert talk.say("inform(taskcomplete)").endswith("deny()")
    assert "request(film)" in talk.allowed()


def test_masks_do_not_give_the_goal_away(cinema):
    narrow = cinema(actions="slots", goal=Goal({"film": "Tide"}, ["time"]))
    assert narrow.allowed() == cinema(actions="slots").allowed()


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ("slots", ["request(film)", "request(city)", "inform(taskcomplete)", "thanks"]),
        ("intents", ["request", "inform", "inform", "thanks"]),
    ],
)
def test_the_rule_agent_asks_the_basic_slots_books_and_thanks(cinema, actions, expected):
    talk = cinema(actions=actions)
    for name in expected:
        assert talk.env.action_names[talk.env.rule_action()] == name
        talk.say(name)
