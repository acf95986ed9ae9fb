"""Load time, memory and steps a second of large tables, against the movie domain.

Tables are CSV files that go through `init_domain` and `gym.make`. Steps are random, resets are
included, and every env starts with cold caches. Times are the process's CPU time, and a load's
is the best of three. Last, a table of bookable rooms, with dates, times and prices, is loaded
from each kind of file.

    python benchmarks/domains.py [--rows 10000 100000] [--steps 20000]
"""

import argparse
import csv
import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
from envs import started, step_randomly

from dialog_gym import init_domain, load_domain
from dialog_gym.domains.builtin import FOLDER


def shapes(rows):
    """The number of distinct values in each of ten columns."""
    return {
        "few values": [2, 3, 3, 4, 5, 7, 10, 12, 20, 30],
        "mixed": [3, 7, 20, 50, 200, 1000, 5000, rows // 5, rows, rows],
        "many values": [rows // share for share in (100, 50, 20, 10, 10, 5, 3, 1, 1, 1)],
    }


def write_table(path, rows, sizes, rng):
    columns = [[f"Value {number}" for number in rng.integers(size, size=rows)] for size in sizes]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(f"column {number}" for number in range(len(sizes)))
        writer.writerows(zip(*columns, strict=True))


def report_formats(rows, rng):
    rooms = pd.DataFrame(
        {
            "id": range(rows),
            "hotel": [f"Hotel {number}" for number in rng.integers(rows // 100 + 1, size=rows)],
            "type": rng.choice(["Single", "Double", "Twin", "Suite"], rows),
            "date": (
                pd.Timestamp("2027") + pd.to_timedelta(rng.integers(365, size=rows), "D")
            ).date,
            "from": rng.choice(["12:00", "14:00", "15:30"], rows),
            "Price (€)": rng.integers(5_000, 50_000, size=rows) / 100,
            "sleeps": rng.integers(1, 5, size=rows),
            "zip": [f"{number:05}" for number in rng.integers(5_000, size=rows)],
        }
    )
    writers = {
        "csv": partial(rooms.to_csv, index=False),
        "xlsx": partial(rooms.to_excel, index=False),
        "jsonl": partial(rooms.to_json, orient="records", lines=True, date_format="iso"),
    }
    for suffix, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            write(table := Path(folder, f"rooms.{suffix}"))
            load = partial(load_domain, init_domain(table, folder))
            print(f"{f'{rows:,} rooms, {suffix}':22} {best_time(load):6.2f}", flush=True)


def best_time(function):
    return min(timeit.repeat(function, "gc.enable()", time.process_time, repeat=3, number=1))


def report(name, path, steps, rng):
    make = partial(gym.make, "DialogDomain-v0", domain=path)
    seconds = best_time(make)
    tracemalloc.start()
    domain = load_domain(path)
    kept, peak = (size / 2**20 for size in tracemalloc.get_traced_memory())
    tracemalloc.stop()
    print(f"{name:22} {seconds:6.2f} {kept:7.1f} {peak:7.1f}", end="")
    for actions in ("intents", "slots"):
        rates = []
        for each in (domain, load_domain(FOLDER / "movie")):
            each.database.rows_with.cache_clear()
            each.database.commonest.cache_clear()
            env = started("DialogDomain-v0", domain=each, actions=actions)
            rates.append(steps / step_randomly(env, steps, rng))
        print(f" {rates[0]:9,.0f} ({rates[0] / rates[1]:4.2f})", end="", flush=True)
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--steps", type=int, default=20_000)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    print("Steps a second are followed by their ratio to the movie domain's.")
    print(f"{'table':22} load s kept MB peak MB {'intents':>16} {'slots':>16}")
    report("movie", FOLDER / "movie", args.steps, rng)
    for rows in args.rows:
        for shape, sizes in shapes(rows).items():
            with tempfile.TemporaryDirectory() as folder:
                table = Path(folder, "table.csv")
                write_table(table, rows, sizes, rng)
                report(f"{rows:,}, {shape}", init_domain(table, folder), args.steps, rng)
    for rows in args.rows:
        report_formats(rows, rng)


if __name__ == "__main__":
    main()
