from pathlib import Path

import gymnasium as gym
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dialog_gym.logs import append_dialog
from sb3_lhua import LHUA, DialogDQN
from sb3_lhua.algorithms import ALGORITHMS
from sb3_lhua.experiments import Comparison, Evaluator, rule_agent
from sb3_lhua.experiments.catalogue import STOCK, find_contender
from sb3_lhua.experiments.curves import Curve
from sb3_lhua.experiments.preparing import list_runs
from sb3_lhua.experiments.recorders import EpochRecorder


def test_every_learner_runs_on_the_same_axis(run_comparison, quick):
    ours = [{"algorithm": name, "settings": quick} for name in ALGORITHMS]
    masked = {"algorithm": "DialogDQN", "settings": quick | {"use_masks": True}}
    results = run_comparison(*ours, masked, "rule", *STOCK)
    assert results.failures == []
    curves = dict(list(results.points.groupby("label")))
    assert len(curves) == len(ALGORITHMS) + len(STOCK) + 2
    for label, curve in curves.items():
        assert list(curve["real_dialogs"]) == [0, 2, 4]
        assert curve["real_turns"].iloc[-1] in ([0] if label == "rule" else range(4, 4 * 21 + 1))
        assert set(curve["masked"]) == {label in ("DialogDQN (masked)", "MaskablePPO (masked)")}
    assert list(curves["rule"]["failed_dialogs"]) == [0, 0, 0]
    assert list(curves["LHUA"]["epoch"]) == [-2, 0, 2]
    assert list(curves["DDQ"]["mean_k"].fillna(-1)) == [-1, -1, 4]


def test_an_outside_learner_trains_on_scaled_rewards_and_reports_real_ones(
    run_comparison, own_algorithms
):
    entry = {"algorithm": "own_algorithms:Spy", "settings": {"flavour": "mint", "n_steps": 3}}
    points = run_comparison(entry).points
    model = own_algorithms.made[-1]
    episodes = model.env.envs[0].get_episode_rewards()
    assert len(episodes) == 4
    assert all(-1.5 <= total <= 2 for total in episodes)
    assert points["real_turns"].iloc[-1] == model.num_timesteps
    assert points["failed_dialogs"].iloc[-1] == sum(total < 0 for total in episodes) > 0
    failed = points[points["success"] == 0]
    assert len(failed) and (failed["mean_return"] == -39 - failed["mean_turns"]).all()


def test_tuned_dqn_explores_for_10000_steps_whatever_the_budget():
    env, learner = gym.make("MovieBooking-v0"), find_contender("dqn-tuned")
    settings = learner.check({}, False, env).given
    for steps in (6_000, 80_000):
        model = learner._build(env, settings, 0, steps)
        assert model.exploration_schedule(1 - 5_000 / steps) == pytest.approx(0.525)


def assert_same_weights(first, second):
    torch.testing.assert_close(
        first.policy.state_dict(), second.policy.state_dict(), rtol=0, atol=0
    )


def test_evaluating_more_often_changes_nothing_for_lhua(quick):
    models, curves = [], []
    for at in ({6}, range(7)):
        curves.append(Curve(gym.make("MovieBooking-v0"), at, dialogs=8, seed=0))
        model = LHUA("MlpPolicy", gym.make("MovieBooking-v0"), seed=0, **quick)
        models.append(model.learn(total_dialogs=6, callback=EpochRecorder(curves[-1])))
    unwatched = LHUA("MlpPolicy", gym.make("MovieBooking-v0"), seed=0, **quick)
    assert_same_weights(models[0], models[1])
    assert_same_weights(models[0], unwatched.learn(total_dialogs=6))
    assert curves[0].points[-1]["mean_return"] == curves[1].points[-1]["mean_return"]


def test_evaluating_more_often_changes_nothing_for_an_sb3_learner(run_comparison, own_algorithms):
    models = []
    for every in (1, 6):
        run_comparison("own_algorithms.Spy", dialogs=6, eval_every=every, out=f"every-{every}")
        models.append(own_algorithms.made[-1])
    assert_same_weights(*models)


def test_evaluation_has_its_own_env_arguments(run_comparison):
    noisy = {"slot_error_rate": 1.0}
    points = run_comparison(
        {"algorithm": "rule", "label": "clean", "eval_env_kwargs": {"slot_error_rate": 0.0}},
        {"algorithm": "rule", "label": "noisy"},
        env_kwargs=noisy,
        eval_dialogs=64,
    ).points
    success = points.groupby("label")["success"].mean()
    assert success["noisy"] == 0 < success["clean"]


def test_a_warm_start_log_counts_as_real_dialogs(run_comparison, quick):
    for outcome in Evaluator(gym.make("MovieBooking-v0")).play(rule_agent, 3):
        append_dialog("log.jsonl", outcome.transcript)
    entry = {"algorithm": "DDQ", "settings": quick | {"warm_start_log": "log.jsonl"}}
    results = run_comparison(entry, dialogs=6)
    assert results.failures == []
    assert results.points[["real_dialogs", "epoch"]].to_numpy().tolist()[-2:] == [[4, 1], [6, 3]]


def test_failed_real_dialogs_are_counted_from_the_warm_start_on(run_comparison, quick):
    entry = {"algorithm": "DDQ", "settings": quick}
    points = run_comparison(entry, env_kwargs={"max_turns": 2}).points
    assert list(points["failed_dialogs"]) == [0, 2, 4]


def test_tensorboard_runs_are_named_and_show_success_by_real_dialogs(run_comparison, quick):
    entry = {"algorithm": "DialogDQN", "label": "../mine", "settings": quick}
    points = run_comparison(entry, "rule", seeds=[3], tensorboard_log="tb").points
    folders = sorted(Path("tb").iterdir())
    assert [folder.name for folder in folders] == ["..-mine-seed-3_1", "rule-seed-3_1"]
    for folder, (_, curve) in zip(folders, points.groupby("label"), strict=True):
        events = EventAccumulator(str(folder)).Reload().Scalars("eval/success")
        assert [[it.step, it.value] for it in events] == curve[
            ["real_dialogs", "success"]
        ].values.tolist()
    assert "rollout/ep_rew_mean" in EventAccumulator(str(folders[0])).Reload().Tags()["scalars"]


@pytest.mark.parametrize("setting", ["start_from", "pretraining_corpus"])
def test_a_head_start_is_labelled_and_its_file_travels_with_the_run(run_comparison, quick, setting):
    read = []

    class Reader(DialogDQN):
        def __init__(self, *args, **kwargs):
            read.append(Path(kwargs.pop(setting)).read_text())
            super().__init__(*args, **kwargs)

    Path("head.zip").write_text("first")
    entry = {"algorithm": Reader, "settings": quick | {setting: "head.zip"}}
    (runs,) = list_runs(Comparison(entries=[entry], dialogs=1, eval_dialogs=1, seeds=1)).values()
    Path("head.zip").unlink()
    assert runs[0].attempt().error is None
    assert (read[-1], runs[0].label) == ("first", "Reader (not from scratch)")

    Path("head.zip").write_text("second")
    points = run_comparison(entry, "rule", dialogs=1).points
    assert points.groupby("label")["from_scratch"].all().to_dict() == {
        "Reader (not from scratch)": False,
        "rule": True,
    }
