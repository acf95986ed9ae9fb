"""How a comparison scales with workers, and evaluation's share of a run with the paper's settings.

    python benchmarks/compare.py [--seeds 4] [--dialogs 350]

It runs LHUA as examples/configs/paper/coordinator.toml does, through the command line: once with
one worker and once with two. The first figure is wall-clock time, so it needs two idle cores.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sb3_lhua.experiments import Comparison, Results

CONFIG = Path(__file__).resolve().parents[1] / "examples/configs/paper/coordinator.toml"
LHUA = Path(sys.executable).with_name("lhua")
CLOCKS = ["cpu_seconds", "eval_seconds"]


def timed_comparison(workers, seeds, dialogs):
    """Wall-clock seconds, start-up included, and the points."""
    flags = f"--workers {workers} --seeds {seeds} --dialogs {dialogs} --report-at {dialogs}"
    # In an empty folder there is no run to reuse.
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [LHUA, "compare", CONFIG, "--out", "out", *flags.split()]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started, Results(Path(folder, "out")).points


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--dialogs", type=int, default=Comparison.read(CONFIG).dialogs)
    args = parser.parse_args()

    one, alone = timed_comparison(1, args.seeds, args.dialogs)
    two, parallel = timed_comparison(2, args.seeds, args.dialogs)
    training, evaluation = alone.groupby("seed")[CLOCKS].last().mean()
    same = alone.drop(columns=CLOCKS).equals(parallel.drop(columns=CLOCKS))
    print(f"one worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times as fast")
    print(f"the same numbers from both: {same}")
    print(
        f"a run: {training:.1f} CPU s of training and {evaluation:.2f} of evaluation, "
        f"which is {evaluation / (training + evaluation):.1%} of it"
    )


if __name__ == "__main__":
    main()
