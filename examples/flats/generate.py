"""Write the invented flats and tenants of the suite's wide table: `python generate.py`.

There are four kinds of tenant, and each cares about four columns of its own. So what a tenant says
first tells a policy which of the 17 questions are worth asking.
"""

import csv
from pathlib import Path
from random import Random

FLATS, TENANTS = 400, 200
# The chance that a tenant names each of its kind's columns, and that it asks each question.
WISH_CHANCE, QUESTION_CHANCE = 0.85, 0.4

DISTRICTS = ["Ashgrove", "Brookfield", "Castleside", "Dockyard", "Eastgate", "Foxhill"]
INTERESTS = {
    "student": {
        "furniture": ["furnished", "part furnished", "unfurnished"],
        "lease": ["six months", "one year", "two years"],
        "bills": ["bills included", "bills extra"],
        "internet": ["fibre", "cable", "wireless"],
    },
    "family": {
        "bedrooms": ["two bedrooms", "three bedrooms", "four bedrooms"],
        "school": ["primary school", "secondary school", "nursery"],
        "outdoors": ["garden", "courtyard", "balcony"],
        "pets": ["dogs allowed", "cats allowed", "pet free"],
    },
    "commuter": {
        "transport": ["tram", "train", "bus"],
        "parking": ["garage", "driveway", "street parking"],
        "workspace": ["study", "alcove", "loft"],
        "laundry": ["own washer", "shared laundry"],
    },
    "pensioner": {
        "floor": ["ground floor", "middle floor", "top floor"],
        "access": ["lift", "ramp", "stairs"],
        "bathroom": ["shower", "bathtub", "wet room"],
        "heating": ["gas", "electric", "heat pump"],
    },
}
FACTS = {
    "rent": [f"${amount}" for amount in range(700, 2000, 50)],
    "viewing": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"],
}


def make_flat(rng):
    columns = {slot: values for kind in INTERESTS.values() for slot, values in kind.items()}
    columns = {"district": DISTRICTS} | columns | FACTS
    return {slot: rng.choice(values) for slot, values in columns.items()}


def make_tenant(rng, flat):
    """Return a goal that the flat meets, with "?" for each request."""
    interests = rng.choice(list(INTERESTS.values()))
    wishes = ["district", *(slot for slot in interests if rng.random() < WISH_CHANCE)]
    questions = [slot for slot in FACTS if rng.random() < QUESTION_CHANCE]
    return {slot: flat[slot] for slot in wishes} | dict.fromkeys(questions, "?")


def main():
    rng = Random(0)
    flats = [make_flat(rng) for _ in range(FLATS)]
    tenants = [make_tenant(rng, rng.choice(flats)) for _ in range(TENANTS)]
    for name, rows in ("flats.csv", flats), ("goals.csv", tenants):
        with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(flats[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
