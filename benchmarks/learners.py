"""The learners' speed: a gradient step against SB3's, an epoch, and predict, save and load.

python benchmarks/learners.py [step] [algorithms] [calls] [help]

Times are CPU times unless they say otherwise. Torch's threads are left at their default.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3 import DQN

from sb3_lhua import LHUA, PAPER
from sb3_lhua.algorithms import ALGORITHMS
from sb3_lhua.torch_utils import one_thread

ENV_ID = "MovieBookingDDQ-v0"


def seconds(function, repeats=1, clock=time.process_time):
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        started = clock()
        function()
        times.append(clock() - started)
    return float(np.median(times))


def step():
    """A gradient step, sampling included, on the same layers and batch."""
    for name, settings in (
        ("defaults, plain network", {"q_network": "mlp"}),
        ("paper", PAPER | {"warm_start_dialogs": 6}),
    ):
        ours = LHUA("MlpPolicy", gym.make(ENV_ID), seed=0, **settings).learn(total_dialogs=20)
        layers = {"net_arch": ours.policy.net_arch, "optimizer_class": ours.policy.optimizer_class}
        theirs = DQN("MlpPolicy", gym.make(ENV_ID), buffer_size=20_000, policy_kwargs=layers)
        theirs.learning_starts = ours.replay_buffer.size()
        theirs.learn(theirs.learning_starts)
        size = ours.batch_size
        with one_thread():
            pairs = [
                [seconds(lambda m=model, n=size: m.train(20, n)) for model in (ours, theirs)]
                for _ in range(100)
            ]
        mine, sb3 = np.median(pairs, axis=0) / 20 * 1e6
        print(f"{name}: {mine:.0f} µs a step, SB3 {sb3:.0f} µs, ratio {mine / sb3:.2f}")


def algorithms():
    """Forty real dialogs, on the smallest action space and the largest."""
    print(f"wall-clock seconds, with {th.get_num_threads()} torch threads")
    th.optim.Adam([th.zeros(1, requires_grad=True)]).step()  # finishes torch's imports
    for name, algorithm in ALGORITHMS.items():
        for env_id in ("MovieBooking-v0", "MovieBookingTCBot-v0"):
            model = algorithm("MlpPolicy", gym.make(env_id), seed=0)
            took = seconds(lambda m=model: m.learn(total_dialogs=40), clock=time.perf_counter)
            print(f"{name:10} {env_id:21} {took:5.1f} s")


def calls():
    """predict, save and load, with nearly empty buffers and with the simulated one full."""
    model = LHUA("MlpPolicy", gym.make(ENV_ID), seed=0)
    for dialogs in (7, 93):
        model.learn(total_dialogs=dialogs)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.zip")
            saving = seconds(lambda path=path: model.save(path), 3)
            loading = seconds(lambda path=path: LHUA.load(path), 3)
            size = path.stat().st_size / 1e6
        times = f"save {saving:.3f} s, load {loading:.3f} s"
        print(f"{model.real_dialogs} dialogs: {times}, {size:.1f} MB")
    layers = {"net_arch": model.policy.net_arch}
    theirs = DQN("MlpPolicy", gym.make(ENV_ID), buffer_size=1, policy_kwargs=layers)
    states = model.replay_buffer.simulated["observations"]
    for batch in (states[0], states[:1000]):
        with one_thread():
            mine, sb3 = (
                seconds(lambda m=each, b=batch: m.predict(b, deterministic=True), 2000) * 1e6
                for each in (model, theirs)
            )
        print(f"predict {batch.shape}: {mine:.0f} µs, SB3 {sb3:.0f} µs")


def show_help():
    command = [Path(sys.executable).with_name("lhua"), "--help"]
    took = seconds(lambda: subprocess.run(command, capture_output=True), 5, time.perf_counter)
    print(f"lhua --help: {took:.2f} s of wall clock")


if __name__ == "__main__":
    parts = {"step": step, "algorithms": algorithms, "calls": calls, "help": show_help}
    for part in sys.argv[1:] or parts:
        parts[part]()
