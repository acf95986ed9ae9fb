"""What the KL test admits, and how many stitched dialogs succeed with the real user.

    python benchmarks/hindsight.py

A stitched dialog's actions are played, as they are, to a real user who has the tail's goal and
opens as the head's did. These dialogs are a check alone: nothing learns from them.
"""

import gymnasium as gym
import numpy as np

from sb3_lhua import LHUA, EpochCallback
from sb3_lhua.planning.hindsight import Hindsight, divergence

ENV_ID = "MovieBookingDDQ-v0"
SEEDS, DIALOGS, PLAYED_A_SEED = range(3), 40, 400


class Stitches(EpochCallback):
    """Stitches the model's dialogs a second time, at another δ, and keeps the results."""

    def __init__(self, delta):
        super().__init__()
        self.hindsight = Hindsight(delta, 2, np.random.default_rng(0))
        self.dialogs, self.successes = [], []

    def on_dialogs(self, episodes, simulated):
        self.dialogs += self.hindsight.add(episodes, self.model.task)
        self.successes += [episode for episode in episodes if episode.success]


def succeeds(env, dialog):
    """Return whether the actions succeed, or None if the real user never opens the same way."""
    for _ in range(100):
        observation, _ = env.reset(options={"goal": dialog.goal})
        if np.array_equal(observation, dialog.observations[0]):
            for action in dialog.actions:
                _, _, ended, _, info = env.step(action)
                if ended:
                    return info["is_success"]
    return None


def main():
    env, rng = gym.make(ENV_ID), np.random.default_rng(0)
    state, _ = env.reset(seed=0)
    for _ in range(4):
        state = env.step(env.unwrapped.rule_action())[0]
    filled = env.unwrapped.task.encoder.slices["filled"]
    for extra in (1, 2, 3, 5, 8):
        other = state.copy()
        other[filled.start + np.flatnonzero(state[filled] == 0)[:extra]] = 1
        kl = divergence(other, state, env.unwrapped.task)
        print(f"a head with {extra} more filled slots than the tail: KL {kl:.2f}")

    outcomes = {"stitched at δ = 0.2": [], "stitched at δ = 0.5": [], "unstitched successes": []}
    for seed in SEEDS:
        strict, loose = Stitches(0.2), Stitches(0.5)
        model = LHUA("MlpPolicy", gym.make(ENV_ID), seed=seed)
        model.learn(total_dialogs=DIALOGS, callback=[strict, loose])
        groups = strict.dialogs, loose.dialogs, loose.successes
        for results, dialogs in zip(outcomes.values(), groups, strict=True):
            picks = rng.permutation(len(dialogs))[:PLAYED_A_SEED]
            results += [succeeds(env, dialogs[pick]) for pick in picks]
    for name, results in outcomes.items():
        playable = [result for result in results if result is not None]
        print(
            f"{name}: {sum(playable) / len(results):.2f} of {len(results)} succeed; "
            f"{np.mean(playable):.2f} of the {len(playable)} whose opening fits the goal"
        )


if __name__ == "__main__":
    main()
