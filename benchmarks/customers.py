"""Sixty scripted customers on two invented tables, who say yes to any offer.

python benchmarks/customers.py [--untrained] [--show]

The scripts, in customers.toml, are model-written. A customer opens, answers each question from
the script or with "I don't mind", makes any objections to the offers, and then says yes. A customer
is served if the booking meets every wish that they stated, or if nothing is booked for one who
should get nothing. --show prints the conversations of those who weren't served.
"""

import itertools
import random
import sys
import tomllib
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import gymnasium as gym

from dialog_gym import Domain
from sb3_lhua import LHUA
from sb3_lhua.assistant import Assistant

TRAINING_DIALOGS = 40
MOST_TURNS = 16
CUSTOMERS = tomllib.loads(Path(__file__).with_name("customers.toml").read_text("utf-8"))


def studio():
    """A week of classes at a sports studio."""
    rng = random.Random(1)
    classes = ["Hatha Yoga", "Power Yoga", "Pilates", "Spinning", "Boxing", "Aqua Fit"]
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
    times = ["7:00am", "9:30am", "12:15pm", "4:00pm", "6:30pm", "8:00pm"]
    rows = [
        {
            "activity": activity,
            "day": day,
            "time": time,
            "level": level,
            "instructor": rng.choice(["Maria Lopez", "Tom Reed", "Priya Shah", "Will Novak"]),
            "length": f"{rng.choice([30, 45, 60, 90])} minutes",
            "price": f"£{rng.choice([8, 10, 12, 15, 18, 22])}",
            "towel_included": rng.choice(["yes", "no"]),
        }
        for activity, day, time, level in itertools.product(
            classes, days, times, ["Beginner", "Intermediate", "Advanced"]
        )
        if rng.random() < 0.8
    ]
    ask = ["activity", "day", "time", "level", "instructor", "participants"]
    return Domain(name="studio", rows=rows, ask=ask, details={"participants": [1, 2, 3, 4]})


def ferries():
    """Ten days of sailings between four ports."""
    rng = random.Random(2)
    ports = ["Port Ellen", "Oban", "Kilbride", "North Haven"]
    rows = [
        {
            "origin": origin,
            "destination": destination,
            "date": str(date(2027, 6, 10) + timedelta(day)),
            "departure": f"{hour:02}:{minute}",
            "arrival": f"{hour + 2:02}:{minute}",
            "cabin": cabin,
            "pets_allowed": rng.choice(["yes", "no"]),
            "fare": f"€{base + rng.randrange(0, 30, 5)}",
        }
        for origin, destination in itertools.permutations(ports, 2)
        for day in range(10)
        for hour, minute in [(6, "45"), (10, "00"), (14, "30"), (19, "15")]
        for cabin, base in [("Deck", 20), ("Lounge", 40), ("Private", 90)]
    ]
    ask = ["origin", "destination", "date", "departure", "cabin", "passengers"]
    return Domain(name="ferries", rows=rows, ask=ask, details={"passengers": range(1, 9)})


def converse(assistant, customer):
    """Return the conversation, with the offers that were made in it."""
    chat, offers = assistant.start(), []
    lines, objections = list(customer["says"]), list(customer.get("objects", []))
    answers = dict(customer.get("answers", {}))
    reply = chat.greeting
    for _ in range(MOST_TURNS):
        if lines:
            text = lines.pop(0)
        elif reply.offer:
            offers.append(reply.offer)
            text = objections.pop(0) if objections else "yes"
        elif reply.asks:
            # Somebody who can't have what they want says so again, and gives nothing up.
            default = customer["says"][0] if customer.get("insists") else "I don't mind"
            text = answers.get(reply.asks, default)
        else:
            text = objections.pop(0) if objections else "bye"
        reply = chat.say(text)
        if reply.is_over:
            break
    return chat, offers


def meets(row, wants, domain, first_offer):
    """Whether a row meets each wish: a value, a list of them, or a table of conditions."""
    for slot, want in wants.items():
        tests = (
            want if isinstance(want, dict) else {"in": want if isinstance(want, list) else [want]}
        )
        key = domain.scales[slot].keys.get if slot in domain.scales else None
        for test, value in tests.items():
            value = first_offer[slot] if value == "the first offer" else value
            others = {other: each for other, each in wants.items() if other != slot}
            if test in ("lowest", "highest"):
                rows = [
                    r for r in domain.database.rows if meets(row | r, others, domain, first_offer)
                ]
                holds = key(row[slot]) == {"lowest": min, "highest": max}[test](
                    key(r[slot]) for r in rows
                )
            elif test in ("in", "not"):
                holds = (row[slot] in (value if isinstance(value, list) else [value])) == (
                    test == "in"
                )
            else:
                own, bound = key(row[slot]), domain.scales[slot].notation.read(value)
                bound = bound.date() if hasattr(bound, "date") else bound
                holds = {
                    "<": own < bound,
                    "<=": own <= bound,
                    ">": own > bound,
                    ">=": own >= bound,
                }[test]
            if not holds:
                return False
    return True


def outcomes(assistant, table):
    """Yield "served", "unserved" or "wrong" for each of a table's customers, with the chat."""
    for customer in CUSTOMERS[table]:
        chat, offers = converse(assistant, customer)
        wants = customer.get("wants")
        if chat.booking is None:
            yield "unserved" if wants else "served", chat
        else:
            is_right = wants and meets(chat.booking, wants, assistant.task.domain, offers[0])
            yield "served" if is_right else "wrong", chat


if __name__ == "__main__":
    tally = Counter()
    for make in (studio, ferries):
        env = gym.make("DialogDomain-v0", domain=make())
        model = LHUA("MlpPolicy", env, seed=0)
        if "--untrained" not in sys.argv:
            model.learn(total_dialogs=TRAINING_DIALOGS)
        for outcome, chat in outcomes(Assistant(model, env.unwrapped.task), make.__name__):
            tally[outcome] += 1
            if outcome != "served" and "--show" in sys.argv:
                print(
                    f"--- {outcome}", *(f"{who}: {text}" for who, text in chat.words[1:]), sep="\n"
                )
    print(", ".join(f"{tally[name]} {name}" for name in ("served", "unserved", "wrong")))
