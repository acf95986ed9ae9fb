"""How our simulated users talk, beside the people in DDQ's corpus.

The simulated users talk to a script that asks for the basic slots that are still open, as the
corpus's agents do. The same code measures every column.

    python benchmarks/people.py [--dialogs 4000]
"""

import argparse
from collections import defaultdict
from itertools import pairwise
from statistics import fmean

import gymnasium as gym

from dialog_gym.corpus import fetch_ddq_corpus, read_corpus
from dialog_gym.corpus.turns import turns_of
from dialog_gym.evaluation import play_in_turn
from dialog_gym.scripted import Script

USERS = ("chatty", "people", "single-act")


def simulated(user, dialogs):
    """Yield dialogs with one of our users, as pairs of a speaker and an act."""
    env = gym.make("MovieBookingSlots-v0", user=user)
    script = Script(order=env.unwrapped.task.domain.basic, rebook=True)
    for outcome in play_in_turn(env, script.policy(env), dialogs):
        pairs = [("user", outcome.transcript.opening)]
        for turn in outcome.transcript.turns:
            pairs += [("agent", turn.agent), ("user", turn.user)]
        yield [(speaker, act) for speaker, act in pairs if act is not None]


def has_second_value(user_turns):
    values = defaultdict(set)
    for turn in user_turns:
        for slot, value in turn.informs.items():
            values[slot].add(value.lower())
    return any(len(said) > 1 for said in values.values())


def figures(dialogs):
    dialogs = [turns_of(dialog) for dialog in dialogs]
    spoken = [[turn for turn in turns if turn.speaker == "user"] for turns in dialogs]
    openings = [len(turns[0].informs) for turns in spoken if turns]
    unasked = [
        bool(answer.informs.keys() - question.requests)
        for turns in dialogs
        for question, answer in pairwise(turns)
        if question.speaker == "agent" and question.requests
    ]
    changed = [has_second_value(turns) for turns in spoken]
    booked = [any(turn.books for turn in turns) for turns in dialogs]
    return {
        "Values in the opening, on average": f"{fmean(openings):.1f}",
        "Openings with 6 values or more": f"{fmean(count >= 6 for count in openings):.0%}",
        "Answers that carry a value that wasn't asked for": f"{fmean(unasked):.0%}",
        "Dialogs in which a slot gets a second value": f"{fmean(changed):.0%}",
        "The user's turns, on average": f"{fmean(map(len, spoken)):.1f}",
        "The user's turns, at most": f"{max(map(len, spoken))}",
        "Dialogs with a booking": f"{fmean(booked):.0%}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dialogs", type=int, default=4000, help="for each simulated user")
    args = parser.parse_args()
    columns = {"The corpus": figures(read_corpus(fetch_ddq_corpus()))}
    columns |= {f"`{user}`": figures(simulated(user, args.dialogs)) for user in USERS}
    print("| |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for figure in columns["The corpus"]:
        print(f"| {figure} |", " | ".join(column[figure] for column in columns.values()), "|")


if __name__ == "__main__":
    main()
