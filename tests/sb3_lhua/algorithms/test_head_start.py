import gymnasium as gym
import pytest
import torch as th

from dialog_gym.logs import append_dialog
from dialog_gym.scripted import Script
from dialog_gym.users.learned import FORMS, SEVERAL
from sb3_lhua import LHUA, DialogDQN
from sb3_lhua.algorithms import base, lhua
from sb3_lhua.experiments import Evaluator, greedy
from sb3_lhua.user_model.examples import examples_of, situations_of
from tests.sb3_lhua.learners import ENV_ID, play, reloaded, rule_agent, tiny, weights


def success(model, env):
    return Evaluator(env).evaluate(greedy(model), 64, seed=0).success


@pytest.fixture(autouse=True)
def short_preparation(monkeypatch):
    for module in (base, lhua):
        monkeypatch.setattr(module, "HEAD_START_ROUNDS", 1)


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """A model with the defaults, which has learned from a log and held no dialog of its own."""
    env, log = gym.make("MovieBookingSlots-v0"), tmp_path_factory.mktemp("films") / "log.jsonl"
    script = Script().policy(env)
    for seed in range(6):
        append_dialog(log, play(env, lambda _: script(None), seed=seed))
    return LHUA("MlpPolicy", env, seed=0, warm_start_log=log).learn(total_dialogs=6)


def test_a_log_alone_gives_a_trained_policy(films):
    assert success(films, gym.make("MovieBookingSlots-v0")) > 0.7


def test_a_film_model_books_taxis_with_no_real_dialog(films, tmp_path, monkeypatch):
    monkeypatch.setattr(lhua, "HEAD_START_ROUNDS", 15)
    env = gym.make("TaxiBooking-v0", actions="slots")
    films.save(tmp_path / "films")
    model = LHUA("MlpPolicy", env, seed=0, start_from=tmp_path / "films.zip")
    assert (model.real_dialogs, model.in_warm_start) == (0, False)
    assert success(model, env) > 0.6
    assert len(model.user_trainer.examples) == len(films.user_trainer.examples)


def test_a_source_model_is_named_in_the_settings_but_not_kept(films):
    model = tiny(start_from=films).learn(total_dialogs=2)
    assert reloaded(model).settings.start_from == "a LHUA object"


def test_a_source_that_cannot_be_carried_over_is_refused(films):
    with pytest.raises(ValueError, match="give both the same q_network"):
        tiny(start_from=films, q_network="mlp")
    with pytest.raises(ValueError, match="start_from must be a model or its path"):
        tiny(start_from=3)


@pytest.mark.parametrize("algorithm", [DialogDQN, LHUA])
def test_a_corpus_trains_a_model_and_counts_as_no_real_dialog(algorithm, shared):
    model = tiny(algorithm, pretraining_corpus="ddq")
    assert not th.equal(weights(model), weights(tiny(algorithm)))
    assert (model.real_dialogs, len(model.replay_buffer.real)) == (0, 0)
    assert model.learn(total_dialogs=3).real_dialogs == 3


def test_planning_is_cut_short_whatever_max_turns_is():
    model = tiny(env=gym.make(ENV_ID, max_turns=10_000), guided_share=0, planning_eps=0)
    model.q_net.head.bias.data[1 + model.task.actions.index["greeting"]] = 99
    dialogs = model.simulate(3)
    assert all(dialog.success is None and len(dialog.actions) < 100 for dialog in dialogs)


def test_a_corpus_dialog_that_is_too_long_for_the_env_teaches_up_to_the_limit():
    long = play(gym.make(ENV_ID), ["request"] * 6 + ["inform", "thanks"], seed=0)
    model = tiny(DialogDQN, gym.make(ENV_ID, max_turns=8), pretraining_corpus=[long])
    assert len(model.replay_buffer.simulated) == 4
    assert model.replay_buffer.simulated["discounts"].all()


def test_a_few_real_dialogs_outweigh_a_large_corpus():
    env = gym.make("MovieBookingSlots-v0")
    chatty = gym.make("MovieBookingSlots-v0", user="chatty")
    corpus = [play(chatty, rule_agent, seed=seed) for seed in range(100)]
    trainer = tiny(env=env, pretraining_corpus=corpus, buffer_size=5000).user_trainer
    real = [play(env, rule_agent, seed=seed) for seed in range(100, 110)]

    def chance_of_several_values():
        examples = examples_of(env.unwrapped.task, real[0], trainer.model.slots)
        forms = trainer.model.forecast(situations_of(examples)).form[1:]
        return forms[:, [informs == SEVERAL for _, informs, _ in FORMS]].sum(1).max()

    trainer.train(rounds=50)
    before = chance_of_several_values()
    for transcript in real:
        trainer.add(env.unwrapped.task, transcript)
    trainer.train(rounds=50)
    assert chance_of_several_values() < before / 2
