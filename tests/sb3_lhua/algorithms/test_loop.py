import random

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from stable_baselines3 import DQN
from stable_baselines3.common.logger import KVWriter, Logger
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dialog_gym import AgendaUser, Domain, Goal, IntentActions
from dialog_gym.logs import append_dialog
from sb3_lhua import DDQ, LHU, LHUA, PAPER, SHER, DialogDQN, EpochCallback
from tests.sb3_lhua.learners import ALL, ENV_ID, play, rule_agent, same_weights, tiny, weights

# Under these settings, the rule agent speaks in the warm start alone.
UNGUIDED = {"guided_share": 0, "rehearsal_dialogs": 0}


class Rows(KVWriter):
    def __init__(self):
        self.rows = []

    def write(self, key_values, key_excluded, step=0):
        self.rows.append(dict(key_values))


class Dialogs(EpochCallback):
    def __init__(self):
        super().__init__()
        self.real, self.simulated = [], []

    def on_dialogs(self, episodes, simulated):
        (self.simulated if simulated else self.real).extend(episodes)


def test_the_defaults_learn_the_benchmark_in_eight_dialogs(shared):
    env = gym.make("MovieBookingDDQ-v0")
    model = LHUA("MlpPolicy", env, seed=0).learn(total_dialogs=8)
    assert isinstance(model, DQN)

    def greedy(inner):
        return model.predict(inner.dialog.observe(), deterministic=True)[0]

    successes = [play(env, greedy, seed=g, options={"goal": g}).success for g in range(128)]
    assert np.mean(successes) >= 0.75


@pytest.mark.parametrize("algorithm", ALL)
def test_the_rule_based_user_speaks_in_counted_dialogs_alone(algorithm, monkeypatch):
    calls = {"open": 0, "reply": 0, "is_satisfied": 0}

    def counted(name, method):
        def wrapper(*args):
            calls[name] += 1
            return method(*args)

        return wrapper

    # On the class, so that a copy of the user, or a new one, is counted too.
    for name in calls:
        monkeypatch.setattr(AgendaUser, name, counted(name, getattr(AgendaUser, name)))
    seen = Dialogs()
    model = tiny(algorithm).learn(total_dialogs=8, callback=seen)
    assert calls["open"] == model.real_dialogs == len(seen.real) == 8
    assert calls["reply"] == sum(min(len(dialog.actions), 20) for dialog in seen.real)
    assert calls["is_satisfied"] <= 8


@pytest.mark.parametrize("algorithm", [DDQ, SHER, LHUA])
def test_simulated_and_stitched_turns_stay_out_of_the_real_buffer(algorithm):
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(ENV_ID))
    seen = Dialogs()
    model = tiny(algorithm, env, warm_start_dialogs=8, warm_start_eps=0.1, buffer_size=9999)
    model.learn(total_dialogs=12, callback=seen)
    buffer = model.replay_buffer
    assert model.real_dialogs == env.episode_count == len(model.ep_info_buffer) == 12
    assert len(buffer.real) == model.num_timesteps == sum(env.length_queue)
    real_states = np.concatenate([dialog.observations[:-1] for dialog in seen.real])
    assert np.array_equal(buffer.real["observations"], real_states)
    stitched_turns = len(buffer.simulated) - sum(len(d.actions) for d in seen.simulated)
    assert (stitched_turns > 0) == (algorithm is not DDQ)
    assert bool(seen.simulated) == (algorithm is not SHER)
    if algorithm is not SHER:
        assert len(model.user_trainer.examples) <= model.num_timesteps + 12


@pytest.mark.parametrize("algorithm", ALL)
def test_the_papers_settings_suit_every_algorithm(algorithm):
    model = algorithm("MlpPolicy", gym.make(ENV_ID), **PAPER | {"warm_start_dialogs": 3}, seed=0)
    model.learn(total_dialogs=3)
    before = model._n_updates
    model.learn(total_dialogs=1)
    assert model._n_updates - before == -(-model.replay_buffer.size() // 16)
    assert isinstance(model.policy.optimizer, th.optim.RMSprop)
    assert [layer.out_features for layer in model.q_net.q_net[::2]] == [80, 11]


def test_budgets(monkeypatch):
    assert tiny().learn(57).num_timesteps == 57
    assert tiny().learn(1000, total_dialogs=3).real_dialogs == 3
    assert tiny().learn(total_dialogs=0).num_timesteps == 0
    monkeypatch.setattr(DialogDQN, "default_dialogs", 4)
    assert tiny().learn().real_dialogs == 4
    with pytest.raises(ValueError, match="total_dialogs must be a number"):
        tiny().learn(total_dialogs=-1)


def test_many_short_calls_equal_one_long_one():
    model = tiny()
    for _ in range(20):
        model.learn(3, reset_num_timesteps=False)
    assert model.epochs > 0
    assert same_weights(model, tiny().learn(60))


def test_a_second_learn_repeats_no_warm_start(monkeypatch):
    model = tiny(**UNGUIDED).learn(total_dialogs=3)
    monkeypatch.delattr(IntentActions, "rule_action")
    model.learn(total_dialogs=2)
    assert (model.real_dialogs, model.epochs) == (5, 3)


def test_it_logs_its_parts(tmp_path):
    model, rows = tiny(), Rows()
    model.set_logger(Logger(None, [rows]))
    model.learn(total_dialogs=4, log_interval=2)
    last = rows.rows[-1]
    assert len(rows.rows) == 2
    assert last["dialog/real_dialogs"] == 4
    assert last["dialog/k"] == model.k
    assert last["dialog/stitched"] == model.hindsight.stitched
    assert last["user_model/loss"] > 0
    assert 0 <= last["user_model/accuracy"] <= 1
    assert last["rollout/success_rate"] == np.mean(model.ep_success_buffer)

    tiny(tensorboard_log=tmp_path).learn(total_dialogs=4)
    events = EventAccumulator(str(tmp_path / "LHUA_1")).Reload()
    assert events.Scalars("dialog/real_dialogs")[-1].value == 4


@pytest.mark.parametrize("budget", ["total_dialogs", "total_timesteps"])
def test_the_progress_bar(budget, capsys):
    tiny().learn(progress_bar=True, **{budget: 3})
    assert "3/3" in "".join(capsys.readouterr())


def test_models_leave_each_other_and_the_process_alone():
    def global_states():
        return random.getstate(), np.random.get_state()[1].tolist(), th.get_rng_state().tolist()  # noqa: NPY002

    th.set_num_threads(2)
    try:
        before = global_states()
        first, second = tiny(), tiny(seed=1)
        for _ in range(5):
            for model in (first, second):
                model.learn(total_dialogs=1, reset_num_timesteps=False)
                model.predict(model.observation_space.high)
        assert (global_states(), th.get_num_threads()) == (before, 2)
    finally:
        th.set_num_threads(1)
    assert same_weights(first, tiny().learn(total_dialogs=5))
    assert not same_weights(first, second)


@pytest.mark.parametrize("algorithm", ALL)
def test_a_log_takes_the_rule_agents_place(algorithm, tmp_path, monkeypatch):
    for seed in range(3):
        append_dialog(tmp_path / "log.jsonl", play(gym.make(ENV_ID), rule_agent, seed=seed))
    monkeypatch.delattr(IntentActions, "rule_action")
    model = tiny(
        algorithm, warm_start_log=tmp_path / "log.jsonl", warm_start_dialogs=50, **UNGUIDED
    )
    model.learn(total_dialogs=5)
    assert (model.real_dialogs, model.epochs) == (5, 2)
    assert len(model.replay_buffer.real) == model.num_timesteps


def test_an_empty_log_is_refused(tmp_path):
    (tmp_path / "log.jsonl").touch()
    with pytest.raises(ValueError, match="holds no dialog"):
        tiny(warm_start_log=tmp_path / "log.jsonl").learn(1)


def test_dialogs_from_another_env_are_refused_before_any_is_taken():
    fits = play(gym.make(ENV_ID), rule_agent, seed=0)
    foreign = play(gym.make("MovieBookingSlots-v0"), rule_agent, seed=0)
    model = tiny()
    with pytest.raises(ValueError, match=r"Dialog 2 .* no action 'request\(moviename\)'"):
        model.learn_from([fits, foreign])
    assert model.learn_from([fits] * 3).real_dialogs == 3
    assert model.epochs == 1


def test_masks_hold_in_real_and_simulated_dialogs_and_in_predict():
    env, seen = gym.make("MovieBookingSlots-v0"), Dialogs()
    model = tiny(LHU, env, use_masks=True, planning_eps=0.5, exploration_final_eps=0.5)
    model.learn(total_dialogs=8, callback=seen)
    for dialog in seen.real[2:] + seen.simulated:
        assert dialog.masks[np.arange(len(dialog.actions)), dialog.actions].all()
    observation, _ = env.reset(seed=0)
    for action in range(29):
        assert model.predict(observation, action_masks=np.arange(29) == action)[0] == action
    with pytest.raises(ValueError, match="pass action_masks"):
        model.predict(observation)


def one_row():
    return Domain(rows=[{"city": "Oslo"}], ask=["city"])


def never_met():
    return Domain(rows=[{"city": "Oslo"}], ask=["city"], goals=[Goal({"city": "Rome"})])


@pytest.mark.parametrize("algorithm", ALL)
@pytest.mark.parametrize(
    ("env_kwargs", "settings"),
    [
        ({}, {"buffer_size": 3, "prioritized_replay": True, "simulated_share": 0.5}),
        ({}, {"k": 0}),
        ({}, {"warm_start_dialogs": 0}),
        ({"domain": one_row()}, {"use_masks": True}),
        ({"domain": never_met()}, {}),
        ({"max_turns": 4}, {}),
        ({"max_turns": 400}, {}),
        ({"slot_error_rate": 0.5, "slot_error_mode": "mixed", "intent_error_rate": 0.5}, {}),
    ],
)
def test_extremes_train_to_finite_weights(algorithm, env_kwargs, settings):
    model = tiny(algorithm, gym.make(ENV_ID, **env_kwargs), **settings)
    before = weights(model)
    model.learn(total_dialogs=5)
    assert model.real_dialogs == 5
    assert weights(model).isfinite().all()
    assert not th.equal(weights(model), before)
