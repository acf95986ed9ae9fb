"""The user model learns a recogniser's scores."""

import gymnasium as gym
import numpy as np

from dialog_gym import LearnedUser
from sb3_lhua import DDQ
from sb3_lhua.user_model.scores import ScoreMemory


def test_scores_are_drawn_from_lists_that_were_as_right_or_wrong():
    memory, rng = ScoreMemory(), np.random.default_rng(0)
    assert memory.draw(True, rng) is None
    memory.add({"a": 0.9, "b": 0.1}, ["A"])
    assert memory.draw(False, rng) == ([0.9, 0.1], None)
    memory.add({"a": 0.5, "b": 0.4}, ["b"])
    assert memory.draw(True, rng) == ([0.9, 0.1], 0)
    assert memory.draw(False, rng) == ([0.5, 0.4], 1)


def test_a_saved_model_simulates_the_scores_that_it_heard(tmp_path):
    env = gym.make("MovieBookingSlots-v0", observation="belief", slot_error_rate=0.3)
    quick = {"rounds": 1, "gradient_steps": 2, "k": 1, "dialogs_per_k": 1, "pretraining_rounds": 1}
    model = DDQ("MlpPolicy", env, seed=0, warm_start_dialogs=4, **quick).learn(total_dialogs=4)
    model.save(tmp_path / "model")
    loaded, scores = DDQ.load(tmp_path / "model").user_model, model.user_model.scores
    assert (loaded.scores.right, loaded.scores.wrong) == (scores.right, scores.wrong)
    assert scores.right
    assert scores.wrong

    simulator, simulated = LearnedUser(env, loaded), []
    for seed in range(10):
        simulator.reset(seed=seed)
        simulated += env.unwrapped.dialog.transcript.opening.hypotheses.values()
    real = [seen.scores for seen in scores.right + scores.wrong]
    assert simulated
    assert all(list(hypotheses.values()) in real for hypotheses in simulated)
