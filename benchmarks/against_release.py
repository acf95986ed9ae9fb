"""CPU time to 0.75 and of learn(), beside an earlier commit and MaskablePPO, in one run.

    python benchmarks/against_release.py [COMMIT] [SEEDS]

The commit is unpacked into a temporary folder. The three contenders take turns, seed by seed, so
that a busy machine slows them alike. Evaluation and imports are not timed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
ENV_ID = "MovieBookingDDQ-v0"
POINTS = {
    "today": [1, 2, 3, 4, 5, 6],
    "release": [8, 12, 14, 16, 18, 20, 22, 24, 26],
    "MaskablePPO": [1, 2, 3],  # rollouts of 2,048 steps
}
WHOLE_RUNS = 2


def measure(contender, seed):
    """Print the CPU seconds and the success at each point, and the seconds of a whole learn()."""
    import gymnasium as gym
    import torch as th
    from sb3_contrib import MaskablePPO

    from sb3_lhua import LHUA
    from sb3_lhua.experiments import Evaluator, greedy

    th.set_num_threads(1)
    th.optim.Adam([th.zeros(1, requires_grad=True)]).step()  # finishes torch's imports
    env, evaluator = gym.make(ENV_ID), Evaluator(gym.make(ENV_ID))
    is_ppo = contender == "MaskablePPO"
    started = time.process_time()
    if is_ppo:
        scaled = gym.wrappers.TransformReward(env, lambda reward: reward / 40)
        model = MaskablePPO("MlpPolicy", scaled, seed=seed)
    else:
        model = LHUA("MlpPolicy", env, seed=seed)
    curve, spent = [], 0.0
    for point in POINTS[contender]:
        budget = (
            {"total_timesteps": 2048} if is_ppo else {"total_dialogs": point - model.real_dialogs}
        )
        model.learn(**budget, reset_num_timesteps=False)
        spent += time.process_time() - started
        curve.append((spent, evaluator.evaluate(greedy(model, is_ppo), 128, seed).success))
        started = time.process_time()
    whole = {}
    if not is_ppo and seed < WHOLE_RUNS:
        rest = model.default_dialogs - model.real_dialogs
        model.learn(total_dialogs=rest, reset_num_timesteps=False)
        whole[ENV_ID] = spent + time.process_time() - started
        started = time.process_time()
        LHUA("MlpPolicy", gym.make("MovieBooking-v0"), seed=seed).learn()
        whole["MovieBooking-v0"] = time.process_time() - started
    print(json.dumps({"curve": curve, "whole": whole}))


def main(commit="6e2bfb9", seeds="10"):
    results = {contender: [] for contender in POINTS}
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for seed in range(int(seeds)):
            for contender, runs in results.items():
                source = release if contender == "release" else str(ROOT)
                command = [sys.executable, __file__, "--measure", contender, str(seed)]
                output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": source})
                runs.append(json.loads(output))
    for contender, runs in results.items():
        seconds, success = np.mean([run["curve"] for run in runs], axis=0).T
        reached = np.flatnonzero(success >= 0.75)
        when = f"{seconds[reached[0]]:.2f} s" if len(reached) else f"over {seconds[-1]:.2f} s"
        print(f"{contender}: the mean reaches 0.75 after {when}; it goes {success.round(2)}")
        for env_id in runs[0]["whole"]:
            mean = np.mean([run["whole"][env_id] for run in runs[:WHOLE_RUNS]])
            print(f"{contender}: learn() on {env_id} takes {mean:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(sys.argv[2], int(sys.argv[3]))
    else:
        main(*sys.argv[1:])
