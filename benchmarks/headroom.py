"""Whether a policy that adapts can beat the best script, on two tasks of the suite.

Tabular Q-learning with a very large budget shows how much room there is. Like the search for
scripts, it reads the tracker and the list of goals, but never the goal of a dialog.

    python benchmarks/headroom.py [--dialogs 60000] [--seed 0]
"""

import argparse
from bisect import bisect_right
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import gymnasium as gym

from dialog_gym.acts import BOOKING, DONTCARE, TICKET
from dialog_gym.evaluation import Evaluator, batched
from dialog_gym.scripted import best_script

FLATS = Path(__file__).parents[1] / "examples" / "flats" / "domain.toml"
TASKS = {
    "Hurried": ("MovieBookingSlots-v0", {"user": "hurried"}),
    "A wide table": ("DialogDomain-v0", {"domain": FLATS, "actions": "slots"}),
}
TEST_DIALOGS = 4000
MOST_QUESTIONS = 5
FIRST_VALUE, TRACE_DECAY = 40.0, 0.7


class TabularLearner:
    """Watkins's Q(lambda) over a summary of the tracker."""

    def __init__(self, task):
        self.task = task
        self.values = {}
        self.visits = Counter()
        self.likely_slots = cache(self._likely_slots)

    def _likely_slots(self, stated):
        """Return the constraints of the goals that have the stated slots, commonest first."""
        goals = [goal.constraints for goal in self.task.goals if stated <= goal.constraints.keys()]
        return [slot for slot, _ in Counter(slot for goal in goals for slot in goal).most_common()]

    def look(self, dialog):
        """Return the state, the actions to choose from in it, and their values."""
        tracker = dialog.tracker
        stated = {slot for slot, value in tracker.filled.items() if value != DONTCARE}
        likely = self.likely_slots(frozenset(stated - tracker.answered - {BOOKING}))
        questions = [f"request({slot})" for slot in filter(tracker.is_open, likely)]
        is_booked = bool(tracker.booking) and tracker.booking == tracker.filled
        names = (
            "thanks" if is_booked else f"inform({BOOKING})",
            "confirm_answer",
            *questions[:MOST_QUESTIONS],
            *[f"inform({slot})" for slot in tracker.pending][:1],
        )
        matches = bisect_right((1, 2, 6), tracker.rows.bit_count())
        asked_for_ticket = TICKET in dialog.transcript.opening.requests
        state = (names, matches, tracker.booking_status, asked_for_ticket)
        actions = [self.task.actions.index[name] for name in names]
        return state, actions, self.values.setdefault(state, [FIRST_VALUE] * len(actions))

    def learn(self, env, dialogs, seed):
        rng = Random(seed)
        env.reset(seed=seed)
        for number in range(dialogs):
            epsilon = max(0.03, 0.4 * (1 - 2 * number / dialogs))
            env.reset()
            steps, ended = [], False
            while not ended:
                state, actions, values = self.look(env.dialog)
                greedy = values.index(max(values))
                choice = rng.randrange(len(actions)) if rng.random() < epsilon else greedy
                _, reward, ended, _, _ = env.step(actions[choice])
                steps.append((state, choice, reward, TRACE_DECAY if choice == greedy else 0))
            target = 0.0
            for state, choice, reward, trace in reversed(steps):
                values, target = self.values[state], target + reward
                self.visits[state, choice] += 1
                values[choice] += (target - values[choice]) / self.visits[state, choice] ** 0.8
                target = trace * target + (1 - trace) * max(values)

    def policy(self, env):
        def choose(observation):
            _, actions, values = self.look(env.dialog)
            return actions[values.index(max(values))]

        return choose


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dialogs", type=int, default=60_000, help="to learn from")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for label, (env_id, kwargs) in TASKS.items():
        env = gym.make(env_id, **kwargs).unwrapped
        learner = TabularLearner(env.task)
        learner.learn(env, args.dialogs, args.seed)
        for name, agent in ("tabular Q-learning", learner), ("best script", best_script(env)):
            result = Evaluator(env).evaluate(batched(agent.policy), TEST_DIALOGS, args.seed)
            print(f"{label}, {name}: {result.success:.3f}, {result.mean_return:.1f}", flush=True)


if __name__ == "__main__":
    main()
