"""What confirming is worth under noise: the best scripts that do and don't read values back.

Every combination of `Script`'s settings plays each goal once. The best few by success and by
return play again, and each winner is then measured on dialogs that took no part in the choice.

    python benchmarks/noise.py [--env ID] [--rates 0 0.15 0.3] [--dialogs 4000]
"""

import argparse
import itertools
from dataclasses import asdict
from statistics import fmean

import gymnasium as gym

import dialog_gym  # noqa: F401  (registers the ids)
from dialog_gym.scripted import Script, score

FINALISTS = 8


def scripts(task, read_backs):
    booleans = (False, True)
    for questions in range(len(task.domain.ask) + 1):
        prompts = (0, *range(questions + 2, task.max_turns // 2 - 1, 3))
        for settings in itertools.product(prompts, booleans, booleans, booleans, read_backs):
            yield Script(questions, *settings)


def best_scripts(env, read_backs, dialogs):
    """The best script by each measure, with its score on fresh dialogs."""
    task = env.unwrapped.task

    def play(candidates, count, seed):
        return {script: score(env, script.policy(env), count, seed) for script in candidates}

    heats = play(scripts(task, read_backs), len(task.goals), seed=0)
    for measure in ("success", "total_reward"):
        final = play(ranked(heats, measure)[:FINALISTS], dialogs // 2, seed=1)
        winner = ranked(final, measure)[0]
        yield measure, winner, play([winner], dialogs, seed=2)[winner], len(heats)


def ranked(scores, measure):
    def merit(script):
        return getattr(scores[script], measure), scores[script].total_reward

    return sorted(scores, key=merit, reverse=True)


def all_heard_rightly(env, rate):
    """The chance that no constraint is misheard.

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
        for kind, read_backs in ("never confirms", ["never"]), ("confirms", ["always", "in doubt"]):
            for measure, script, result, tried in best_scripts(env, read_backs, args.dialogs):
                settings = {key: value for key, value in asdict(script).items() if value}
                print(
                    f"  {kind}, best {measure} of {tried}: success {result.success:.3f}, "
                    f"return {result.total_reward:.1f}, steps {result.steps:.1f}, {settings}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
