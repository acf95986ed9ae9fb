from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from dialog_gym import Persona
from sb3_lhua import LHU, DialogDQN
from sb3_lhua.planning.coordinator import Coordinator
from sb3_lhua.planning.rehearsal import Rehearsal
from tests.sb3_lhua.learners import ENV_ID, chain, play, rule_agent, tiny


def ks(coordinator, epochs, surprise=0.0, failure_rate=0.0):
    model, chosen = SimpleNamespace(rehearsal=SimpleNamespace(failure_rate=failure_rate)), []
    for _ in range(epochs):
        coordinator.note_surprise(surprise)
        chosen.append(coordinator.choose())
        coordinator.note_epoch(model, [])
    return chosen


def test_k_starts_high_falls_when_all_is_learned_and_rises_at_a_surprise():
    coordinator = Coordinator(max_k=5)
    assert ks(coordinator, 5) == [5] * 5
    assert sum(ks(coordinator, 60)[20:]) < 10
    assert ks(coordinator, 1, surprise=5.0) == [5]
    assert min(ks(coordinator, 30, failure_rate=0.5)) >= 4


def test_k_governs_the_whole_cost_of_an_epoch():
    def costs(k):
        model = tiny(LHU, k=k, rounds=None, pretraining_rounds=0).learn(total_dialogs=1)
        user_steps = next(iter(model.user_trainer.optimizer.state.values()))["step"]
        return model._n_updates, int(user_steps)

    assert (costs(1), costs(3)) == ((2, 2), (6, 6))


def test_an_unforeseen_hang_up_is_a_surprise():
    model = tiny()
    for user, low, high in ((Persona(), 0, 0.1), (Persona(patience=2), 4, 5)):
        env = gym.make(ENV_ID, user=user)
        model.learn_from([play(env, rule_agent, seed=0)])
        assert low <= model.user_trainer.surprise <= high


def test_a_rehearsal_finds_babbling():
    rehearsal, task = Rehearsal(), gym.make(ENV_ID).unwrapped.task
    won, lost, endless = chain([1] * 5), chain([1] * 5, False), chain([1] * 21, False)
    rehearsal.judge([won] * 7 + [endless] * 3, task)
    assert (rehearsal.is_ready, rehearsal.failure_rate) == (False, 0.3)
    rehearsal.judge([won] * 7 + [endless] * 2 + [lost], task)
    assert rehearsal.is_ready


@pytest.mark.parametrize(("last_action", "is_curious"), [("thanks", True), ("inform", False)])
def test_failing_after_all_was_done_is_curious_unless_the_user_hung_up(last_action, is_curious):
    rehearsal, task = Rehearsal(), gym.make(ENV_ID).unwrapped.task
    actions = np.array([task.actions.index[last_action]])
    whole = chain([-40], success=False)._replace(actions=actions, subgoals=[(), ("city",)])
    rehearsal.judge([whole] * 3, task)
    assert (rehearsal.curiosity > 0) == is_curious


def test_real_users_get_the_rule_agent_while_the_policy_babbles():
    env = gym.make(ENV_ID)
    model = tiny(DialogDQN, env, warm_start_dialogs=0, warm_start_eps=0)
    model.rehearsal.is_ready = False
    model.learn(total_dialogs=1)
    real = env.unwrapped.last_transcript()
    again = gym.make(ENV_ID).unwrapped
    again.reset(seed=0, options={"goal": real.goal})
    assert real.turns[0].action == again.action_names[again.rule_action()]
    assert real.turns[-1].action == "thanks"
    assert real.success
