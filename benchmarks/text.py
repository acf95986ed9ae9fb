"""How well, and how fast, the simulated user's sentences become acts. See also woz.py.

python benchmarks/text.py [trip] [speed]
"""

import sys
import time

import gymnasium as gym
import numpy as np

from dialog_gym import ENV_IDS, Act, Domain, Goal
from dialog_gym.text.parser import parse
from dialog_gym.users.textual import TextUser

DIALOGS = 1000


def trip():
    """The share of the simulated user's acts that come back from text exactly as they were."""
    print("id                      acts  survive  acts with slots  survive  steps/s")
    for env_id in filter(ENV_IDS.get, ENV_IDS):
        try:
            env = gym.make(env_id, text=True).unwrapped
        except FileNotFoundError:
            print(f"{env_id:22} skipped: TC-Bot's data is not in the cache")
            continue
        if not isinstance(env.user, TextUser):
            continue  # Noise comes on top of the text.
        rng, acts, start = np.random.default_rng(0), [], time.process_time()
        for seed in range(DIALOGS):
            env.reset(seed=seed)
            while not env.dialog.is_over:
                acts.append((env.user.said, env.dialog.tracker.user_act))
                # Half useful actions and half arbitrary ones, to meet every kind of reply.
                allowed = env.action_masks() | (rng.random() < 0.5)
                env.step(rng.choice(np.flatnonzero(allowed)))
        rate = len(acts) / (time.process_time() - start)
        survives = np.array([said == heard for said, heard in acts])
        has_slots = np.array([bool(said.informs or said.requests) for said, _ in acts])
        print(
            f"{env_id:22}{len(acts):6}{survives.mean():9.2%}"
            f"{has_slots.sum():17}{survives[has_slots].mean():9.2%}{rate:9.0f}"
        )


def speed():
    """Parsing against a table in which every row has its own name."""
    print("   rows  first parse (s)  clean (ms)  two typos (ms)")
    rng = np.random.default_rng(0)
    for size in (1_000, 10_000, 100_000):
        words = ["".join(row) for row in rng.choice(list("abcdefgiklmnoprstu"), (size, 9))]
        rows = [
            {"name": f"{word} House", "town": words[at % 500] + "ton"}
            for at, word in enumerate(words)
        ]
        slots = ["name", "town"]
        domain = Domain(rows=rows, ask=slots, answer=slots, goals=[Goal(rows[0])])
        clean = f"i would like {words[7]} house, and which town is it in?"
        typos = f"i wuold like {words[7][:-1]} house, and which town is it in?"
        expected = Act("request", {"name": rows[7]["name"]}, ("town",))
        seconds = []
        for text, repeats in ((clean, 1), (clean, 200), (typos, 50)):
            start = time.process_time()
            assert all(parse(text, domain) == expected for _ in range(repeats))
            seconds.append((time.process_time() - start) / repeats)
        print(f"{size:7}{seconds[0]:17.2f}{seconds[1] * 1e3:12.2f}{seconds[2] * 1e3:16.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trip, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
