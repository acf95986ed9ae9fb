"""The parser's accuracy on real sentences: the dialogs of WOZ 2.0, typed by crowd workers.

python benchmarks/woz.py DATA_FOLDER [train|validate] [--errors]

The folder holds woz/*.jsonl.gz and pydial/CamRestaurants-dbase.db. The domain is drafted from the
table, with no phrases added. Develop on the training set, and only measure on the other.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from dialog_gym import Act, load_domain
from dialog_gym.acts import DONTCARE, TICKET
from dialog_gym.domains.files.drafting import init_domain
from dialog_gym.text.parser import parse

GOAL_SLOTS = ("food", "area", "pricerange")


def accuracy(data, split, show=lambda *error: None):
    """Return the joint goal accuracy and the share of turns whose requests are right."""
    with tempfile.TemporaryDirectory() as folder:
        domain = load_domain(init_domain(data / "pydial" / "CamRestaurants-dbase.db", folder))
    goals, requests = [], []
    with gzip.open(data / "woz" / f"{split}.jsonl.gz") as lines:
        for dialog in map(json.loads, lines):
            labelled, gathered = {}, {}
            for turn in dialog:
                asked = [slot for slot in turn["asked"][:1] if slot in domain.ask]
                heard = Act("request", {}, tuple(asked)) if asked else None
                act = parse(turn["user"], domain, heard) or Act("not_sure")
                was_right = gathered == labelled or not all_in_table(labelled, domain)
                labelled |= goal_part(turn["informs"])
                gathered |= goal_part(act.informs)
                if all_in_table(labelled, domain):
                    goals.append(gathered == labelled)
                    if was_right and not goals[-1]:
                        show(asked, turn["user"], labelled, gathered)
                requests.append(set(act.requests) - {TICKET} == set(turn["requests"]))
                if not requests[-1]:
                    show(asked, turn["user"], turn["requests"], act.requests)
    return sum(goals) / len(goals), sum(requests) / len(requests)


def goal_part(values):
    return {s: DONTCARE if v == "dontcare" else v for s, v in values.items() if s in GOAL_SLOTS}


def all_in_table(values, domain):
    return all(v == DONTCARE or domain.database.has(slot, v) for slot, v in values.items())


if __name__ == "__main__":
    folder, split = Path(sys.argv[1]), "train" if "train" in sys.argv else "validate"
    joint, requested = accuracy(folder, split, *[print] * ("--errors" in sys.argv))
    print(f"{split}: joint goal {joint:.3f}, requests {requested:.3f}")
