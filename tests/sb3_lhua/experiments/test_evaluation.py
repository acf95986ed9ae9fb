import gymnasium as gym
import torch
from sb3_contrib import RecurrentPPO

from sb3_lhua.experiments import Evaluator, greedy
from sb3_lhua.experiments.curves import Curve


def test_a_recurrent_state_follows_its_own_dialog():
    env = gym.make("MovieBooking-v0")
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 16})
    with torch.no_grad():  # Large weights make the untrained actions depend on the state.
        for weights in model.policy.lstm_actor.parameters():
            weights *= 8

    def one_at_a_time(remembers):
        states = {}

        def act(observations, envs):
            actions = []
            for observation, env in zip(observations, envs, strict=True):
                state = states[env] if remembers and env.dialog.transcript.turns else None
                action, states[env] = model.predict(observation, state, deterministic=True)
                actions.append(int(action))
            return actions

        return act

    evaluator, policy = Evaluator(env), greedy(model)
    first, again = (list(evaluator.play(policy, 12)) for _ in range(2))
    assert len({len(outcome.transcript.turns) for outcome in first}) > 1
    assert first == again == list(evaluator.play(one_at_a_time(remembers=True), 12))
    assert first != list(evaluator.play(one_at_a_time(remembers=False), 12))


def test_a_curve_keeps_evaluation_off_the_training_clock_and_averages_k(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    def slow_policy(observations, envs):
        clock[0] += 50
        return [envs[0].action_names.index("thanks")] * len(envs)

    curve = Curve(gym.make("MovieBooking-v0"), {2, 4}, dialogs=2, seed=0)
    for real_dialogs, k in enumerate([None, 4, 1, 2], start=1):
        clock[0] += 1
        curve.record(slow_policy, real_dialogs, real_turns=0, k=k)
    names = "cpu_seconds", "eval_seconds", "k", "mean_k"
    assert [[point[name] for name in names] for point in curve.points] == [
        [2, 50, 4, 4],
        [4, 100, 2, 1.5],
    ]
