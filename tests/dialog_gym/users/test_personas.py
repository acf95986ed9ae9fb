"""Each habit does what it says, on every domain and through every channel."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import AgendaUser, Crowd, DialogEnv, Goal, Persona
from dialog_gym.evaluation import why_failed
from dialog_gym.scripted import Script, score

PERSONAS = ["chatty", "fickle", "distracted", "hurried", "people"]
CAREFUL = Script(rebook=True, read_back="in doubt", ask_again=True)


def dialogs(env, count, script=CAREFUL):
    """Yield each finished dialog with the goal that it began with."""
    env.reset(seed=0)
    policy = script.policy(env)
    for _ in range(count):
        env.reset()
        first_goal = env.dialog.goal
        while not env.step(policy(None))[2]:
            pass
        yield first_goal, env.dialog


@pytest.mark.parametrize("multi_act", [False, True])
def test_a_persona_without_habits_is_the_agenda_user(multi_act):
    texts = []
    for user in Persona(multi_act=multi_act), AgendaUser(multi_act):
        env = DialogEnv("movie", user=user, slot_error_rate=0.1)
        texts.append([str(dialog.transcript) for _, dialog in dialogs(env, 50)])
    assert texts[0] == texts[1]


def test_the_chatty_user_talks_as_much_as_the_corpus():
    env = DialogEnv("movie", actions="slots", user="chatty")
    transcripts = [dialog.transcript for _, dialog in dialogs(env, 600)]
    openings = np.array([len(transcript.opening.informs) for transcript in transcripts])
    extras = [
        bool(turn.user.informs.keys() - turn.agent.requests)
        for transcript in transcripts
        for turn in transcript.turns
        if turn.agent.intent == "request"
    ]
    assert openings.mean() == pytest.approx(3.2, abs=0.25)
    assert np.mean(openings >= 6) == pytest.approx(0.25, abs=0.05)
    assert np.mean(extras) == pytest.approx(0.38, abs=0.03)


@pytest.mark.parametrize("domain", ["movie", "restaurant", "taxi"])
@pytest.mark.parametrize("answer_first", [False, True])
def test_a_changed_goal_can_be_met_and_is_the_one_that_counts(domain, answer_first):
    env = DialogEnv(domain, actions="slots", user=Persona(changes_mind=1))
    successes = 0
    for first, dialog in dialogs(env, 100, Script(rebook=True, answer_first=answer_first)):
        changed = first.constraints.items() - dialog.goal.constraints.items()
        assert len(changed) == 1 or not dialog.transcript.success
        assert env.task.domain.rows_meeting(dialog.goal)
        if dialog.transcript.success:
            successes += 1
            assert first.missed_by(dialog.tracker.booking)
            assert not dialog.goal.missed_by(dialog.tracker.booking)
    assert successes >= (30 if answer_first else 100)


def test_a_user_who_changes_its_mind_at_the_booking_denies_it_and_asks_again(cinema, monkeypatch):
    monkeypatch.setattr("dialog_gym.users.personas.CHANGE_CHANCE_PER_TURN", 0)
    talk = cinema(actions="slots", user=Persona(changes_mind=1))
    talk.say("request(city)", "inform(time)")
    assert talk.say("inform(taskcomplete)").endswith("/ deny(city=Bray, ticket?, time?)")
    assert talk.say("inform(time)").startswith("inform(time=8pm)")
    talk.say("inform(taskcomplete)", "thanks")
    assert talk.info["is_success"]


def test_a_user_with_no_other_choice_keeps_its_goal(cinema):
    goal = Goal({"price": "9"})
    talk = cinema(goal=goal, user=Persona(changes_mind=1))
    talk.say("inform", "thanks")
    assert (talk.env.dialog.goal, talk.info["is_success"]) == (goal, True)


def test_an_agenda_user_can_be_given_a_new_goal(cinema):
    talk = cinema(actions="slots")
    talk.say("request(city)", "inform(time)", "inform(taskcomplete)")
    assert talk.env.user.is_satisfied()
    talk.env.user.change_goal(goal := Goal({"film": "Tide", "city": "Bray"}))
    assert not talk.env.user.is_satisfied()
    assert talk.env.dialog.goal == goal
    assert list(talk.env.user.agenda) == ["city", "ticket"]


def test_a_distracted_user_lets_questions_pass(cinema):
    talk = cinema(actions="slots", user=Persona(ignores_questions=1))
    assert talk.say("request(city)") == "request(city?) / greeting()"
    assert talk.say("confirm_question").endswith("/ greeting()")
    assert "city" in talk.env.user.agenda


@pytest.mark.parametrize(("patience", "success"), [(3, True), (2, False)])
def test_a_user_hangs_up_when_its_patience_has_run_out(cinema, patience, success):
    talk = cinema(actions="slots", user=Persona(patience=patience))
    talk.say("request(city)", "inform(time)", "inform(taskcomplete)")
    assert talk.ended != success
    if success:
        talk.say("thanks")
    assert why_failed(talk.env.dialog) == (None if success else "the user hung up")


@pytest.mark.parametrize(
    ("actions", "hangs_up"),
    [
        (["request(city)", "request(time)", "confirm_question", "confirm_question"], False),
        (["request(price)", "request(price)"], True),
        (["request(film)", "request(city)", "request(city)"], True),
        (["request(price)", "request(city)", "inform(time)", "confirm_answer"], True),
    ],
)
def test_only_a_second_needless_question_irritates(cinema, actions, hangs_up):
    talk = cinema(actions="slots", user=Persona(irritability=1))
    talk.say(*actions)
    assert talk.ended == hangs_up


def test_a_crowd_draws_one_person_for_each_dialog():
    env = DialogEnv("movie", user=Crowd([Persona(patience=1), Persona(patience=2)]))
    lengths = Counter(len(dialog.transcript.turns) for _, dialog in dialogs(env, 200))
    assert lengths.keys() == {2, 3}
    assert min(lengths.values()) > 70


@pytest.mark.parametrize("user", PERSONAS)
@pytest.mark.parametrize("channel", [{"text": True}, {"slot_error_rate": 0.1}], ids=str)
def test_personas_can_be_served_on_every_domain_through_each_channel(make_env, user, channel):
    env = make_env(user=user, **channel)
    script = Script(5, rebook=True, read_back="in doubt", ask_when_denied=True, ask_again=True)
    assert score(env, script.policy(env), 16).success > 0


@pytest.mark.parametrize("user", PERSONAS)
def test_what_a_persona_says_survives_the_text_channel(user):
    env = gym.make("MovieBookingSlots-v0", user=user, text=True).unwrapped
    policy, survived = CAREFUL.policy(env), []
    env.reset(seed=0)
    for _ in range(300):
        if env.step(policy(None))[2]:
            env.reset()
        said, heard = env.user.said, env.dialog.tracker.user_act
        survived.append((said.informs, said.requests) == (heard.informs, heard.requests))
    assert np.mean(survived) > 0.97


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Persona(volunteers=38), "volunteers must be a number from 0 to 1"),
        (lambda: Persona(irritability=float("nan")), "irritability must be a number"),
        (lambda: Persona(patience=0), "patience must be None or a whole number"),
        (lambda: Persona(patience=7.5), "patience must be None or a whole number"),
        (lambda: Crowd([]), "at least one user"),
        (lambda: Crowd(["chatty"]), "holds users"),
    ],
)
def test_bad_habits_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
