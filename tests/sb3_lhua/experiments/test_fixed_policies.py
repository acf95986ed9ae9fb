import gymnasium as gym

from dialog_gym.scripted import Script
from sb3_lhua.experiments import Evaluator, batched, fixed_policies


def always(observation, action=0):
    return action


def test_a_script_takes_its_arguments_as_settings_or_as_an_object(run_comparison):
    points = run_comparison(
        {"algorithm": "script", "grid": {"questions": [0, 4]}, "label": "asks {questions}"},
        Script(questions=4),
    ).points.query("real_dialogs == 4")
    returns = points.set_index("label")["mean_return"]
    evaluator = Evaluator(gym.make("MovieBooking-v0"))
    direct = evaluator.evaluate(batched(Script(questions=4).policy), 8, (0, 4)).mean_return
    assert returns["asks 0"] != returns["asks 4"] == returns["Script"] == direct


def test_a_function_is_an_entry(run_comparison):
    thanks = gym.make("MovieBooking-v0").unwrapped.action_names.index("thanks")
    results = run_comparison(
        {"algorithm": always, "settings": {"action": thanks}}, lambda observation: thanks
    )
    assert list(results.points["label"].unique()) == ["always", "<lambda>"]
    assert set(results.points["mean_turns"]) == set(results.points["useless_share"]) == {1}


def test_the_best_script_is_sought_once_on_the_training_env(run_comparison, monkeypatch):
    searched = []

    def search(env, by: str = "return"):
        searched.append((env.spec.kwargs["goals"], by))
        return Script(questions=1)

    monkeypatch.setattr(fixed_policies, "best_script", search)
    monkeypatch.setattr(fixed_policies, "_best_scripts", {})
    keys = {"env_kwargs": {"goals": "train"}, "eval_env_kwargs": {"goals": "test"}}
    entry = {"algorithm": "best-script", "settings": {"by": "success"}}
    results = run_comparison(entry, Script(questions=1), seeds=2, **keys)
    assert searched == [("train", "success")]
    assert results.remarks == {"best-script": repr(Script(questions=1))}
    best, named = (list(curve) for _, curve in results.points.groupby("label")["mean_return"])
    assert best == named
