"""LHUA on tables that it wasn't made for: from scratch, from a film model, and with a new user.

    python benchmarks/new_domains.py PYDIAL_FOLDER [laptops] [transfer] [useless] [change]

The folder holds PyDial's databases and ontologies. Each figure is the mean over seeds 0 to 9, its
95% bootstrap interval, and the worst seed.
"""

import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np

from dialog_gym import init_domain, load_domain
from sb3_lhua import LHUA
from sb3_lhua.experiments import Evaluator, greedy

SEEDS = range(10)


def pydial(name):
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as out:
        init_domain(folder / f"{name}-dbase.db", out, ontology=folder / f"{name}-rules.json")
        return load_domain(out)


def evaluate(model, env, seed):
    return Evaluator(env).evaluate(greedy(model), 256, seed)


def report(label, values, worst=min):
    means = np.random.default_rng(0).choice(values, (4000, len(values))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5])
    print(
        f"{label}: {np.mean(values):.3f} [{low:.3f}, {high:.3f}] ({worst(values):.3f})", flush=True
    )


def from_scratch(domain, actions, dialogs):
    for seed in SEEDS:
        env, test = (gym.make("DialogDomain-v0", domain=domain, actions=actions) for _ in range(2))
        yield evaluate(LHUA("MlpPolicy", env, seed=seed).learn(total_dialogs=dialogs), test, seed)


def laptops():
    evaluations = from_scratch(pydial("Laptops11"), "slots", 20)
    report("Laptops11, slot actions, 20 dialogs", [each.success for each in evaluations])


def useless():
    evaluations = list(from_scratch(pydial("SFRestaurants"), "intents", 40))
    report("SFRestaurants, 11 intents, 40 dialogs", [each.success for each in evaluations])
    report("  with a useless action", [each.useless_share for each in evaluations], max)


def transfer():
    domains = {"Laptops11": pydial("Laptops11"), "restaurant": "restaurant", "taxi": "taxi"}
    successes = {name: [] for name in domains}
    for seed in SEEDS:
        films = LHUA("MlpPolicy", "MovieBookingSlots-v0", seed=seed).learn(total_dialogs=20)
        for name, domain in domains.items():
            env = gym.make("DialogDomain-v0", domain=domain, actions="slots")
            model = LHUA("MlpPolicy", env, seed=seed, start_from=films)
            successes[name].append(evaluate(model, env, seed).success)
    for name, values in successes.items():
        report(f"{name}, started from films, no real dialog", values)


def change():
    """After 60 dialogs, the patient user gives way to the hurried one."""
    figures = []
    for seed in SEEDS:
        model = LHUA("MlpPolicy", "MovieBookingSlots-v0", seed=seed).learn(total_dialogs=50)

        def mean_k(dialogs, model=model):
            return np.mean([model.learn(total_dialogs=1).k for _ in range(dialogs)])

        k_before, test = mean_k(10), gym.make("MovieBookingSlots-v0", user="hurried")
        model.set_env(gym.make("MovieBookingSlots-v0", user="hurried"))
        at_once = evaluate(model, test, seed).success
        figures.append((k_before, at_once, mean_k(20), evaluate(model, test, seed).success))
    labels = ("k before", "success at the change", "k after", "success 20 dialogs later")
    for label, values in zip(labels, np.transpose(figures), strict=True):
        report(label, values)


if __name__ == "__main__":
    parts = {"laptops": laptops, "transfer": transfer, "useless": useless, "change": change}
    for part in sys.argv[2:] or parts:
        parts[part]()
