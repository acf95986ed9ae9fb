import pytest

from sb3_lhua import THER
from sb3_lhua.algorithms.ther import trim
from sb3_lhua.planning.hindsight import cuts
from tests.sb3_lhua.learners import tiny
from tests.sb3_lhua.planning.test_hindsight import episode, make_env

# The user opens with one of three constraints. The agent asks for the others, and books nothing.
FAILURE = ["deny", "request(city)", "request(day)", "thanks"]


def test_a_trimmed_dialog_earns_its_share_of_the_bonus_and_never_all_of_it():
    env = make_env(max_turns=40)
    failure = episode(env, FAILURE)
    heads = [trim(cut, env.unwrapped.task) for cut in cuts(failure)]
    assert [head.rewards.tolist() for head in heads] == [[-1, 80 * 2 / 4], [-1, -1, 80 * 3 / 4]]
    assert [len(head.observations) for head in heads] == [3, 4]
    assert failure.rewards.tolist() == [-1, -1, -1, -40]


@pytest.mark.parametrize(
    ("actions", "rewards"), [(FAILURE, [-1, 40, -1, -1, 60]), (["deny", "thanks"], [])]
)
def test_trimmed_dialogs_are_stored_as_ended_and_apart_from_real_ones(actions, rewards):
    env = make_env(max_turns=40)
    episode(env, actions)
    transcript = env.unwrapped.dialog.transcript
    model = tiny(THER, env, n_steps=1).learn_from([transcript])
    buffer = model.replay_buffer
    assert (model.real_dialogs, len(buffer.real)) == (1, len(actions))
    stored = buffer.simulated.newest()
    assert list(stored.get("rewards", ())) == rewards
    assert [discount == 0 for discount in stored.get("discounts", ())] == [r > 0 for r in rewards]
