import gymnasium as gym
import numpy as np

from dialog_gym import Act, Domain, Goal
from dialog_gym.dialogs.dialog import Dialog
from sb3_lhua import Layout
from sb3_lhua.q_learning.exploration import detour
from sb3_lhua.q_learning.usefulness import Uselessness

ROWS = [{"city": "Oslo", "day": "Monday"}, {"city": "Rome", "day": "Friday"}]
DOMAIN = Domain(rows=ROWS, ask=["city", "day"], goals=[Goal(ROWS[0])])
TASK = gym.make("DialogDomain-v0", domain=DOMAIN, actions="slots").unwrapped.task
BOOK = "inform(taskcomplete)"


def dialog_of(values, *turns):
    dialog = Dialog(TASK)
    dialog.hear(Act("inform", values))
    for action, reply in turns:
        dialog.say(TASK.actions.index[action])
        dialog.hear(reply)
    return dialog


def useful_after(values, *turns):
    observation = dialog_of(values, *turns).observe()
    (is_useless,) = Uselessness(Layout(TASK.signature())).of(observation[None])
    return set(np.array(TASK.actions.names)[is_useless == 0])


def test_with_the_intents_the_prior_rules_out_all_that_the_mask_does_but_never_everything():
    env = gym.make("MovieBooking-v0", slot_error_rate=0.3).unwrapped
    prior, rng = Uselessness(Layout(env.task.signature())), np.random.default_rng(0)
    for seed in range(40):
        observation, _ = env.reset(seed=seed)
        while not env.dialog.is_over:
            is_allowed, mask = prior.of(observation[None])[0] == 0, env.action_masks()
            assert is_allowed.any()
            assert mask[is_allowed].all()
            observation = env.step(rng.choice(np.flatnonzero(mask)))[0]


def test_while_no_row_matches_only_a_read_back_helps():
    assert useful_after({"city": "Oslo", "day": "Friday"}) == {"confirm_question"}


def test_a_value_in_doubt_is_asked_for_again_only_if_its_read_back_went_unanswered():
    values = {"city": "Oslo", "day": "Friday"}
    assert "request(day)" in useful_after(values, ("confirm_question", Act("greeting")))
    assert "request(day)" not in useful_after(values, ("confirm_question", Act("confirm_answer")))


def test_a_denied_booking_is_made_again_only_after_a_new_value():
    values, denied = {"city": "Oslo"}, (BOOK, Act("deny"))
    assert BOOK not in useful_after(values, denied, ("confirm_question", Act("confirm_answer")))
    told = useful_after(values, denied, ("request(day)", Act("inform", {"day": "Monday"})))
    assert told & {BOOK, "thanks"} == {BOOK}


def test_detours_try_each_kind_of_action_once_and_then_let_the_dialog_end():
    dialog, rng = dialog_of(ROWS[0], (BOOK, Act("thanks"))), np.random.default_rng(0)
    thanks, tried = TASK.actions.index["thanks"], []
    while (action := detour(dialog, thanks, rng)) != thanks:
        tried.append(dialog.say(action).intent)
        dialog.hear(Act("thanks"))
    # Telling the ticket is a kind of its own, beside telling any other slot.
    assert len(tried) == 6
    assert set(tried) == {"confirm_answer", "confirm_question", "deny", "inform", "request"}
