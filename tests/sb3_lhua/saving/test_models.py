import errno
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from stable_baselines3 import DQN

from dialog_gym import Domain
from sb3_lhua import DDQ, LHUA, PAPER, MixedReplayBuffer
from sb3_lhua.algorithms import load_model
from tests.sb3_lhua.learners import ALL, ENV_ID, same_weights, tiny

FIXTURES = Path(__file__).parents[2] / "fixtures"
RESUME = """
import sys, gymnasium as gym
from sb3_lhua.algorithms import load_model
for path in sys.argv[1:]:
    model = load_model(path, gym.make("MovieBooking-v0"))
    model.learn(total_dialogs=model.real_dialogs, reset_num_timesteps=False).save(path)
"""


def fixture_env():
    rows = [{"city": "Oslo", "day": "Monday"}, {"city": "Rome", "day": "Friday"}]
    return gym.make("DialogDomain-v0", domain=Domain(rows=rows, ask=["city", "day"]))


def test_two_halves_with_a_new_process_between_equal_an_unbroken_run(tmp_path):
    by_default = {"rounds": None, "pretraining_rounds": 0, "sees_goals": False}
    runs = [(algorithm, 4, {"prioritized_replay": True}) for algorithm in ALL]
    runs += [(LHUA, 12, {"coordinator": "paper"}), (LHUA, 2, by_default)]
    paths = [tmp_path / f"{number}.zip" for number in range(len(runs))]
    for (algorithm, half, settings), path in zip(runs, paths, strict=True):
        tiny(algorithm, **settings).learn(total_dialogs=half).save(path)
    hash_seed = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", RESUME, *paths], check=True, env=hash_seed)
    for (algorithm, half, settings), path in zip(runs, paths, strict=True):
        unbroken = tiny(algorithm, **settings).learn(total_dialogs=2 * half)
        resumed = algorithm.load(path)
        assert same_weights(resumed, unbroken), algorithm
        assert (resumed.real_dialogs, resumed.num_timesteps) == (2 * half, unbroken.num_timesteps)


@pytest.mark.parametrize("dialogs", [0, 1])
def test_an_unseeded_model_resumes_exactly_from_inside_the_warm_start(dialogs):
    model, stream = tiny(seed=None).learn(total_dialogs=dialogs), io.BytesIO()
    model.save(stream)
    loaded = load_model(stream, gym.make(ENV_ID))
    for each in (model, loaded):
        each.learn(total_dialogs=4, reset_num_timesteps=False)
    assert same_weights(model, loaded)


def test_resuming_with_a_large_budget_does_not_restart_exploration(tmp_path):
    tiny(exploration_initial_eps=1.0).learn(total_dialogs=3).save(tmp_path / "model")
    model = LHUA.load(tmp_path / "model", gym.make(ENV_ID))
    model.learn(10**6, callback=lambda *_: False, reset_num_timesteps=False)
    assert model.exploration_rate == model.exploration_final_eps


@pytest.mark.parametrize("algorithm", ALL)
def test_five_round_trips_change_no_setting(algorithm, tmp_path):
    kwargs = {"net_arch": (9,), "activation_fn": th.nn.Tanh, "optimizer_kwargs": {"eps": 0.1}}
    first = model = tiny(algorithm, train_freq=(2, "episode"), policy_kwargs=kwargs, n_steps=2)
    first.learn(total_dialogs=4)
    for _ in range(5):
        model.save(tmp_path / "model")
        model = algorithm.load(tmp_path / "model")
    assert model.settings == first.settings
    assert (model.train_freq, model.policy_kwargs) == (first.train_freq, first.policy_kwargs)
    assert same_weights(model, first)


def test_schedules_and_changed_settings_survive(tmp_path):
    tiny(learning_rate=lambda remaining: remaining / 8).save(tmp_path / "model")
    model = LHUA.load(tmp_path / "model", batch_size=3, k=1)
    assert (model.lr_schedule(0.5), model.batch_size, model.k) == (1 / 16, 3, 1)
    assert len(model.own_callbacks()) == 1
    with pytest.raises(ValueError, match="max_k can't be changed"):
        LHUA.load(tmp_path / "model", max_k=7)


def test_numpy_numbers_and_included_attributes_survive(tmp_path):
    model = tiny(seed=np.int64(3), batch_size=np.int64(4)).learn(total_dialogs=np.int64(3))
    model.k, model.note = np.int64(2), "mine"
    model.save(tmp_path / "model", include=["note"])
    LHUA.load(tmp_path / "model").save(tmp_path / "model")
    loaded = LHUA.load(tmp_path / "model")
    assert (loaded.seed, loaded.k, loaded.note) == (3, 2, "mine")


def test_the_file_names_none_of_our_modules(tmp_path):
    model = tiny(**PAPER | {"warm_start_dialogs": 2}, replay_buffer_class=MixedReplayBuffer)
    model.learn(total_dialogs=4).save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model.zip") as zipped:
        content = b"".join(map(zipped.read, zipped.namelist()))
    for trace in (b"sb3_lhua", b"dialog_gym.", b":serialized:"):
        assert trace not in content


def test_a_file_for_prediction_is_small_and_cannot_learn(tmp_path):
    model = tiny().learn(total_dialogs=6)
    model.save(tmp_path / "whole")
    model.save(tmp_path / "small", predict_only=True)
    assert (tmp_path / "small.zip").stat().st_size < (tmp_path / "whole.zip").stat().st_size / 2
    small = LHUA.load(tmp_path / "small", gym.make(ENV_ID))
    states = model.replay_buffer.real["observations"]
    assert np.array_equal(*(each.predict(states, deterministic=True)[0] for each in (small, model)))
    with pytest.raises(ValueError, match="predict_only"):
        small.learn(1)


def test_set_parameters_reads_a_saved_model(tmp_path):
    model, other = tiny().learn(total_dialogs=3), tiny(seed=5)
    model.save(tmp_path / "model")
    other.set_parameters(str(tmp_path / "model"))
    assert same_weights(model, other)


def test_the_replay_buffer_alone(tmp_path):
    model, other = tiny().learn(total_dialogs=4), tiny(DDQ)
    model.save_replay_buffer(tmp_path / "buffer")
    other.load_replay_buffer(tmp_path / "buffer")
    assert th.equal(*(each.replay_buffer.sample(50).observations for each in (model, other)))
    assert other.learn(total_dialogs=3).replay_buffer.size() > model.replay_buffer.size()
    with pytest.raises(ValueError, match="differ in their actions"):
        tiny(env=gym.make("MovieBookingSlots-v0")).load_replay_buffer(tmp_path / "buffer")


def test_a_full_disk_leaves_the_previous_file(tmp_path, monkeypatch):
    model = tiny().learn(total_dialogs=2)
    model.save(tmp_path / "model")
    write = zipfile.ZipFile.writestr

    def fill_up(zipped, name, content):
        if name == "state.pt":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(zipped, name, content)

    monkeypatch.setattr(zipfile.ZipFile, "writestr", fill_up)
    with pytest.raises(OSError, match="No space"):
        model.learn(total_dialogs=1).save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model.zip"]
    assert LHUA.load(tmp_path / "model").real_dialogs == 2


def test_load_reads_the_file_that_save_wrote(tmp_path):
    (tmp_path / "model").write_text("something else")
    tiny().learn(total_dialogs=1).save(tmp_path / "model")
    assert LHUA.load(tmp_path / "model").real_dialogs == 1


def test_bad_files_are_refused(tmp_path):
    tiny(DDQ).save(path := tmp_path / "model.zip")
    with pytest.raises(ValueError, match="saved by DDQ"):
        LHUA.load(path)
    with pytest.raises(FileNotFoundError, match="no saved model"):
        DDQ.load(tmp_path / "absent")
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(ValueError, match="cut off"):
        DDQ.load(path)
    with zipfile.ZipFile(path, "w") as zipped:
        zipped.writestr("lhua.json", json.dumps({"kind": "model", "format": 99}))
    with pytest.raises(ValueError, match=r"format 99.*upgrade"):
        DDQ.load(path)
    DQN("MlpPolicy", gym.make(ENV_ID), buffer_size=1).save(path)
    with pytest.raises(ValueError, match="not a model saved by sb3_lhua"):
        DDQ.load(path)


def test_an_env_of_equal_size_with_other_slots_is_refused(tmp_path):
    model = tiny(env=fixture_env())
    model.save(tmp_path / "model")
    domain = Domain(rows=[{"town": "Oslo", "day": "Monday"}], ask=["town", "day"])
    other = gym.make("DialogDomain-v0", domain=domain)
    assert other.observation_space == model.observation_space
    with pytest.raises(ValueError, match=r"differ in their slots.*city.*town"):
        LHUA.load(tmp_path / "model", other)


def test_learning_without_an_env_says_so(tmp_path):
    tiny().save(tmp_path / "model")
    with pytest.raises(ValueError, match="has no env"):
        LHUA.load(tmp_path / "model").learn(1)


def test_format_1_opens_whole():
    expected = json.loads((FIXTURES / "model-format-1.json").read_text())
    model = LHUA.load(FIXTURES / "model-format-1.zip", fixture_env())
    states = model.replay_buffer.real["observations"]
    assert model.predict(states, deterministic=True)[0].tolist() == expected["actions"]
    assert model.replay_buffer.size() == expected["turns"]
    assert model.hindsight.heads.cuts
    assert model.learn(total_dialogs=2).real_dialogs == expected["real_dialogs"] + 2
    model.load_replay_buffer(FIXTURES / "buffer-format-1.pkl")
    assert model.replay_buffer.size() == expected["turns"]


def test_format_1_keeps_each_weights_optimiser_state():
    with zipfile.ZipFile(FIXTURES / "model-format-1.zip") as zipped:
        flat = th.load(io.BytesIO(zipped.read("policy.optimizer.pth")))["state"][0]
    model = LHUA.load(FIXTURES / "model-format-1.zip")
    states = [model.policy.optimizer.state[weight] for weight in model.q_net.parameters()]
    assert th.equal(th.cat([state["exp_avg"].ravel() for state in states]), flat["exp_avg"])
    assert {float(state["step"]) for state in states} == {float(flat["step"])}
    assert len(model.user_trainer.optimizer.state) == len(list(model.user_model.parameters()))
    model.set_parameters(FIXTURES / "model-format-1.zip")


def test_format_1_opens_with_a_users_own_classes_and_for_prediction_alone():
    model = LHUA.load(FIXTURES / "own-classes-format-1.zip", fixture_env())
    names = type(model.policy).__name__, type(model.replay_buffer).__name__
    assert names == ("OwnPolicy", "OwnBuffer")
    assert same_weights(LHUA.load(FIXTURES / "predict-only-format-1.zip"), model)
    assert model.learn(total_dialogs=2).real_dialogs == 8
