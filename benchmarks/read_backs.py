"""How often a policy confirms values, and whether with beliefs it does so only when in doubt.

    python benchmarks/read_backs.py [belief] [native]

LHUA learns from 100 dialogs at a slot error rate of 0.3, on seeds 3 to 12. With beliefs, the turns
of its test dialogs are also grouped by the highest doubt about any unconfirmed value.
"""

import sys

import gymnasium as gym
import pandas as pd

from sb3_lhua import LHUA
from sb3_lhua.experiments import Evaluator, greedy

SEEDS = range(3, 13)
TEST_DIALOGS = 256
DOUBTS = [0, 0.02, 0.1, 0.3, 1]
OVER_SEEDS = ["mean", "min", "max"]


def tested_turns(observation, seed):
    """Return each turn's highest doubt, if it has any, and whether a value was read back."""
    options = {"observation": observation, "slot_error_rate": 0.3}
    env, test = (gym.make("MovieBookingSlots-v0", **options) for _ in range(2))
    model = LHUA("MlpPolicy", env, seed=seed).learn(total_dialogs=100)
    policy, turns = greedy(model), []
    read_back = model.task.actions.index["confirm_question"]

    def watched(observations, envs):
        actions = policy(observations, envs)
        for each, action in zip(envs, actions, strict=True):
            doubts = getattr(each.dialog.tracker, "doubts", {})
            turns.append((seed, max(doubts.values(), default=None), action == read_back))
        return actions

    Evaluator(test).evaluate(watched, TEST_DIALOGS, seed)
    return pd.DataFrame(turns, columns=["seed", "doubt", "reads_back"])


def report(observation):
    turns = pd.concat([tested_turns(observation, seed) for seed in SEEDS], ignore_index=True)
    per_dialog = turns.groupby("seed")["reads_back"].sum() / TEST_DIALOGS
    print(f"{observation}: read-backs in a dialog", per_dialog.agg(OVER_SEEDS).round(2).to_dict())
    if observation == "belief":
        groups = pd.cut(turns["doubt"], DOUBTS, include_lowest=True)
        shares = turns.groupby([groups, "seed"], observed=True)["reads_back"].mean()
        print("The share of turns with a read-back:")
        print(shares.groupby("doubt", observed=True).agg(OVER_SEEDS).round(2))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["belief", "native"]:
        report(name)
