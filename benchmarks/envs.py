"""Steps a second of each id against CartPole-v1, and memory over a million random steps.

The soft lookup is timed too, on tables of 1,000 and 100,000 rows. Everything else goes through
`gym.make`, with resets included. Times are the process's CPU time.

    python benchmarks/envs.py [--steps 100000] [--memory-steps 1000000]
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import psutil

import dialog_gym
from dialog_gym.dialogs.beliefs import Belief
from dialog_gym.dialogs.soft_lookup import SoftLookup

ROUNDS = 5
MEMORY_READINGS = 5
# The number of values of each slot in the soft lookup's tables, where one cell in ten is empty.
LOOKUP_VALUES = (5, 10, 30, 100, 300)


def step_randomly(env, steps, rng):
    """The CPU seconds that the steps take, without the drawing of the actions."""
    actions = rng.integers(env.action_space.n, size=steps).tolist()
    start = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return time.process_time() - start


def started(env_id, **kwargs):
    env = gym.make(env_id, **kwargs)
    env.reset(seed=0)
    return env


def report_speed(env_ids, steps, rng):
    envs = {env_id: started(env_id) for env_id in ("CartPole-v1", *env_ids)}
    envs["MovieBooking-v0, noisy"] = started("MovieBooking-v0", slot_error_rate=0.15)
    seconds = dict.fromkeys(envs, 0.0)
    # Taking turns spreads any change in the machine's speed over all of them.
    for _ in range(ROUNDS):
        for name, env in envs.items():
            seconds[name] += step_randomly(env, steps // ROUNDS, rng)
    for name, spent in seconds.items():
        ratio = seconds["CartPole-v1"] / spent
        print(f"{name:24} {steps / spent:9,.0f} steps/s {ratio:5.2f} x CartPole-v1", flush=True)


def report_soft_lookup(n_rows, rng):
    """Time a lookup with a belief for every slot, and a whole step of an env that does them."""
    cells = rng.integers(LOOKUP_VALUES, size=(n_rows, len(LOOKUP_VALUES))).tolist()
    rows = [
        {f"slot{column}": f"v{cell}" for column, cell in enumerate(row) if rng.random() > 0.1}
        for row in cells
    ]
    domain = dialog_gym.Domain(rows=rows, ask=[f"slot{n}" for n in range(len(LOOKUP_VALUES))])
    beliefs = {
        slot: Belief({"v0": 0.6, "v1": 0.3}, 0.1 / (count - 2), count - 2)
        for slot, count in zip(domain.ask, LOOKUP_VALUES, strict=True)
    }
    env = started(
        "DialogDomain-v0", domain=domain, actions="slots", observation="belief", slot_error_rate=0.3
    )
    # The first lookup indexes the columns.
    SoftLookup(domain.database, beliefs)
    repeats, start = 300, time.process_time()
    for _ in range(repeats):
        SoftLookup(domain.database, beliefs)
    lookup = (time.process_time() - start) / repeats
    step = step_randomly(env, repeats, rng) / repeats
    print(f"Soft lookup, {n_rows:7,} rows: {lookup * 1e3:.3f} ms; a whole step {step * 1e3:.3f} ms")


def report_memory(env_ids, steps, rng):
    print(f"Resident MB after each {steps // MEMORY_READINGS:,} steps")
    for env_id in env_ids:
        env = started(env_id)
        readings = []
        for _ in range(MEMORY_READINGS):
            step_randomly(env, steps // MEMORY_READINGS, rng)
            readings.append(f"{psutil.Process().memory_info().rss / 2**20:6.1f}")
        print(f"{env_id:24}", *readings, flush=True)


def main():
    ready_made = [env_id for env_id, kwargs in dialog_gym.ENV_IDS.items() if "domain" in kwargs]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--envs", nargs="+", default=ready_made)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--memory-steps", type=int, default=1_000_000, help="0 leaves it out")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    report_speed(args.envs, args.steps, rng)
    for n_rows in (1_000, 100_000):
        report_soft_lookup(n_rows, rng)
    if args.memory_steps:
        report_memory(args.envs, args.memory_steps, rng)


if __name__ == "__main__":
    main()
