"""The time of an epoch and the memory in use over 3,500 real dialogs.

python benchmarks/long_run.py
"""

import resource
import time

import gymnasium as gym
import psutil

from sb3_lhua import LHUA
from sb3_lhua.experiments import Evaluator, greedy

ENV_ID = "MovieBookingDDQ-v0"
BLOCKS, DIALOGS = 10, 350


def main():
    model, evaluator = LHUA("MlpPolicy", gym.make(ENV_ID), seed=0), Evaluator(gym.make(ENV_ID))
    for _ in range(BLOCKS):
        started = time.process_time()
        model.learn(total_dialogs=DIALOGS, reset_num_timesteps=False)
        epoch = (time.process_time() - started) / DIALOGS
        print(
            f"{model.real_dialogs:5} dialogs: {epoch * 1e3:3.0f} ms an epoch, "
            f"{psutil.Process().memory_info().rss / 1e6:.0f} MB, "
            f"{len(model.replay_buffer.real):5} real turns kept, "
            f"success {evaluator.evaluate(greedy(model), dialogs=128, seed=0).success:.2f}",
            flush=True,
        )
    print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
