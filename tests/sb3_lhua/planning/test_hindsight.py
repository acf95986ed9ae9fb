import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import Domain, Goal
from sb3_lhua.planning.hindsight import (
    MAX_SUBGOALS,
    SEGMENTS_PER_SUBGOAL,
    Cut,
    Hindsight,
    Pool,
    cuts,
    divergence,
    stitch,
)
from tests.sb3_lhua.learners import chain, played_episode, reloaded, same_weights, tiny

SLOTS = ["film", "city", "day", "format", "price", "seat"]
GOAL = Goal({"film": "x", "city": "x", "day": "x"})
FINISH = ["request(day)", "inform(taskcomplete)", "thanks"]
SUCCESS = ["request(city)", *FINISH]
GIVE_UP = ["request(city)", "thanks"]


def make_env(**kwargs):
    domain = Domain(rows=[dict.fromkeys(SLOTS, "x")], ask=SLOTS, goals=[GOAL], lead="film")
    return gym.make("DialogDomain-v0", domain=domain, actions="slots", **kwargs)


def episode(env, actions):
    """A dialog that the user opens with the film alone."""
    seed = next(s for s in range(99) if opening_length(env, s) == 1)
    return played_episode(env, actions, seed=seed)


def opening_length(env, seed):
    env.reset(seed=seed)
    return len(env.unwrapped.dialog.transcript.opening.informs)


def stitched(env, *dialogs, delta=0.2, ration=9, **readings):
    hindsight = Hindsight(delta, ration, np.random.default_rng(0))
    task = env.unwrapped.task
    return hindsight.add([episode(env, actions) for actions in dialogs], task, **readings)


def names(env, dialog):
    return [env.unwrapped.action_names[action] for action in dialog.actions]


def test_a_dialog_is_cut_wherever_it_achieves_more():
    found = [(cut.subgoal(), cut.turn) for cut in cuts(episode(make_env(), ["deny", *SUCCESS]))]
    assert found == [(("city", "film"), 2), (("city", "day", "film"), 3)]


@pytest.mark.parametrize("order", [1, -1])
def test_equal_subgoals_and_close_states_are_stitched_once(order):
    env = make_env()
    (dialog,) = stitched(env, *[["deny", *GIVE_UP], SUCCESS][::order])
    assert names(env, dialog) == ["deny", *SUCCESS]
    assert dialog.success


def test_different_subgoals_are_refused_however_close_the_states():
    assert not stitched(make_env(), ["request(day)", "thanks"], SUCCESS, delta=np.inf)


def test_distant_states_are_refused_though_the_subgoals_are_equal():
    detour = ["request(format)", "request(price)", "request(seat)", *GIVE_UP]
    assert not stitched(make_env(), detour, SUCCESS)
    assert stitched(make_env(), detour, SUCCESS, delta=np.inf)


def test_a_failed_dialog_gives_no_tail():
    assert not stitched(make_env(), GIVE_UP, GIVE_UP, delta=np.inf)


def test_a_stitched_dialog_stays_within_the_limit():
    late = ["deny", "deny", *GIVE_UP]
    assert stitched(make_env(max_turns=12), late, SUCCESS)
    assert not stitched(make_env(max_turns=11), late, SUCCESS)


@pytest.mark.parametrize("observation", ["native", "ddq", "tcbot"])
def test_a_stitched_dialog_is_what_the_real_user_would_have_given(observation):
    env = make_env(observation=observation)
    head, tail = episode(env, ["deny", "deny", *GIVE_UP]), episode(env, SUCCESS)
    dialog = stitch(Cut(head, 3), Cut(tail, 1), env.unwrapped.task)
    real = episode(env, names(env, dialog))
    assert real.success
    assert np.array_equal(dialog.observations, real.observations)
    assert np.array_equal(dialog.rewards, real.rewards)


def test_the_divergence_leaves_the_turn_out():
    env = make_env(observation="ddq")
    states = episode(env, ["deny", "deny", "thanks"]).observations
    assert not np.array_equal(states[1], states[2])
    assert divergence(states[1], states[2], env.unwrapped.task) == 0
    assert divergence(states[0], states[1], env.unwrapped.task) > 0


def test_pools_are_bounded():
    pool = Pool()
    for number in range(3 * MAX_SUBGOALS):
        for _ in range(2 * SEGMENTS_PER_SUBGOAL):
            pool.add((str(number),), Cut(chain([1]), 0))
    assert sum(map(len, pool.cuts.values())) == MAX_SUBGOALS * SEGMENTS_PER_SUBGOAL
    assert pool.get((str(number),))


def test_a_dialog_can_be_cut_at_every_turn_but_is_never_stitched_to_itself():
    env, actions = make_env(), ["deny", *SUCCESS]
    assert [cut.turn for cut in cuts(episode(env, actions), every_turn=True)] == [1, 2, 3, 4]
    assert not stitched(env, actions, delta=np.inf, ration="unlimited", every_turn=True)


def test_without_a_ration_successful_dialogs_are_stitched_too():
    assert not stitched(make_env(), SUCCESS, SUCCESS)
    assert len(stitched(make_env(), SUCCESS, SUCCESS, ration="unlimited")) == 4


@pytest.mark.parametrize(("city", "by_values", "count"), [("y", 0, 1), ("y", 1, 0), ("X", 1, 1)])
def test_subgoals_can_be_matched_by_their_values(city, by_values, count):
    env = make_env()
    head = episode(env, GIVE_UP)._replace(goal=Goal({"film": "x", "city": city, "day": "z"}))
    hindsight = Hindsight(0.2, 9, np.random.default_rng(0))
    assert len(hindsight.add([head, episode(env, SUCCESS)], env.unwrapped.task, by_values)) == count


def test_the_literal_readings_resume_exactly():
    literal = {"stitches_per_failure": "unlimited", "subgoals_by": "values", "cut_at": "every-turn"}
    model = tiny(**literal, stitch_simulated=True).learn(total_dialogs=4)
    twin = reloaded(model)
    assert list(twin.hindsight.heads.cuts) == list(model.hindsight.heads.cuts)
    assert any("=" in part for subgoal in twin.hindsight.heads.cuts for part in subgoal)
    for each in (model, twin):
        each.learn(total_dialogs=2, reset_num_timesteps=False)
    assert same_weights(model, twin)


@pytest.mark.parametrize("stitch_simulated", [False, True])
def test_simulated_dialogs_are_cut_up_only_if_the_settings_say_so(stitch_simulated):
    model = tiny(env=(env := make_env()), stitch_simulated=stitch_simulated).learn(total_dialogs=0)
    model.notify_dialogs([episode(env, SUCCESS)], simulated=True)
    assert bool(model.hindsight.tails.cuts) == stitch_simulated
