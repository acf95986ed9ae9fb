"""What confirming is worth under noise: the best scripts that never read back, and the best of all.

`best_script` finds each winner, which is then measured on dialogs that took no part in the search.

    python benchmarks/noise.py [--env ID] [--rates 0 0.15 0.3] [--dialogs 4000]
"""

import argparse
from itertools import product
from statistics import fmean

import gymnasium as gym

from dialog_gym.scripted import best_script, score

KINDS = {"never confirms": {"read_back": "never"}, "may confirm": {}}


def all_heard_rightly(env, rate):
    """Return the chance that no constraint is misheard.

    With the 11 intents only a read-back makes the user repeat one, so no policy that never
    confirms can expect more success than this.
    """
    return fmean((1 - rate) ** len(goal.constraints) for goal in env.unwrapped.task.goals)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--env", default="MovieBooking-v0")
    parser.add_argument("--rates", type=float, nargs="+", default=[0, 0.15, 0.3])
    parser.add_argument("--dialogs", type=int, default=4000, help="for each reported figure")
    args = parser.parse_args()
    for rate in args.rates:
        env = gym.make(args.env, slot_error_rate=rate)
        print(f"slot error rate {rate}: no constraint misheard {all_heard_rightly(env, rate):.3f}")
        for kind, measure in product(KINDS, ("success", "return")):
            script = best_script(env, by=measure, **KINDS[kind])
            result = score(env, script.policy(env), args.dialogs)
            print(
                f"  {kind}, best {measure}: success {result.success:.3f}, "
                f"return {result.total_reward:.1f}, steps {result.steps:.1f}, {script}",
                flush=True,
            )


if __name__ == "__main__":
    main()
