"""How quickly ``lhua serve --learn`` answers 200 people at once, and whether its memory grows.

python benchmarks/serving.py latency    # people who pause between messages, then people who don't
python benchmarks/serving.py memory     # 20,000 conversations, as fast as they will go

Both run the real command on a table of 10,000 rows, and talk to it over HTTP on loopback.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import gymnasium as gym
import numpy as np
import psutil

from sb3_lhua import LHUA

ROWS, PEOPLE, TRAINING_DIALOGS = 10_000, 200, 10
# A person takes this many seconds, at random, to read a reply and answer it.
PAUSE = (0.5, 1.5)
SECONDS_WITH_PAUSES, SECONDS_WITHOUT = 40, 10
CONVERSATIONS, STEPS = 20_000, 10
MOST_MESSAGES = 15
DOMAIN = """
table = "rooms.csv"
ask = ["town", "room", "day", "view", "guests"]
[details]
guests = ["1", "2", "3", "4"]
"""


def prepare(folder):
    """Write the table and its domain, and train a model on it briefly."""
    rng = random.Random(0)
    starts = ("Al", "Bren", "Cor", "Dun", "El", "Fen", "Gar", "Hol", "Kil", "Mar")
    towns = [start + end for start in starts for end in ("bury", "ford", "mouth", "wick", "stead")]
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    rows = [
        {
            "town": rng.choice(towns),
            "room": rng.choice(("single", "double", "twin", "suite")),
            "day": rng.choice(days),
            "view": rng.choice(("sea", "garden", "street")),
            "price": f"${rng.randrange(60, 300)}",
            "reference": f"R{number:05}",
        }
        for number in range(ROWS)
    ]
    with (folder / "rooms.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    (folder / "domain.toml").write_text(DOMAIN)
    env = gym.make("DialogDomain-v0", domain=folder / "domain.toml")
    LHUA("MlpPolicy", env, seed=0).learn(total_dialogs=TRAINING_DIALOGS).save(folder / "bot")


@contextmanager
def serving(folder):
    command = [sys.executable, "-c", "from sb3_lhua.cli import app; app()"]
    command += ["serve", str(folder / "bot"), "--learn", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            _, owner_link = (process.stdout.readline().split()[-1] for _ in range(2))
            yield psutil.Process(process.pid), urlsplit(owner_link)
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate()


class Person:
    """One visitor's connection. It is a bare socket, so that the client costs little CPU time."""

    def __init__(self, link, seed, pauses):
        self.link, self.rng, self.pauses = link, random.Random(seed), pauses
        self.waits, self.bookings, self.conversations = [], 0, 0

    async def __aenter__(self):
        self.reader, self.writer = await asyncio.open_connection(self.link.hostname, self.link.port)
        return self

    async def __aexit__(self, *error):
        self.writer.close()

    async def call(self, path, body=None):
        if self.pauses:
            await asyncio.sleep(self.rng.uniform(*PAUSE))
        method, content = ("GET", "") if body is None else ("POST", json.dumps(body))
        started = time.perf_counter()
        self.writer.write(
            f"{method} /api/{path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
            f"{content}".encode()
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
        answer = json.loads(await self.reader.readexactly(length))
        self.waits.append(time.perf_counter() - started)
        if "error" in answer:
            raise RuntimeError(f"{path}: {answer['error']}")
        return answer

    async def converse(self, says_all):
        """Book a goal card and rate the conversation. The opening has one wish, or all.

        Somebody who says all their wishes at once answers any question with "just book it".
        """
        reply = await self.call("conversations", {"goal_card": True})
        path, wishes = f"conversations/{reply['id']}", reply["goal"]["constraints"]
        said = [f"{value} guests" if slot == "guests" else value for slot, value in wishes.items()]
        text = f"hello, I would like {', '.join(said if says_all else said[:1])} please"
        for _ in range(MOST_MESSAGES):
            if (reply := await self.call(f"{path}/messages", {"text": text}))["is_over"]:
                break
            answer = "just book it" if says_all else wishes.get(reply["asks"], "any")
            text = answer if reply["asks"] else "yes"
        else:
            await self.call(f"{path}/end", {})
        await self.call(f"{path}/rating", {"rating": self.rng.randint(1, 5)})
        self.conversations += 1
        self.bookings += reply["booking"] is not None


async def crowd(link, goes_on, pauses, says_all=False):
    """Let ``PEOPLE`` people hold conversations at once, for as long as ``goes_on`` says."""

    async def visit(seed):
        async with Person(link, seed, pauses) as person:
            while goes_on():
                await person.converse(says_all)
        return person

    return await asyncio.gather(*map(visit, range(PEOPLE)))


async def learned(link):
    async with Person(link, 0, pauses=False) as owner:
        learning = (await owner.call(f"results?{link.query}"))["learning"]
    if learning["failure"]:
        raise RuntimeError(learning["failure"])
    return learning["curve"][-1]["dialogs"]


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


async def measure_latency(server, link):
    for name, seconds, pauses in (
        ("pausing 0.5 to 1.5 s", SECONDS_WITH_PAUSES, True),
        ("never pausing", SECONDS_WITHOUT, False),
    ):
        before = await learned(link), cpu_seconds([server]), cpu_seconds(server.children())
        started = time.monotonic()
        end = started + seconds
        people = await crowd(link, lambda end=end: time.monotonic() < end, pauses)
        elapsed = time.monotonic() - started
        waits = 1000 * np.concatenate([person.waits for person in people])
        median, p95, p99 = np.percentile(waits, [50, 95, 99])
        print(
            f"{PEOPLE} people, {name}: {len(waits)} requests in {elapsed:.0f} s\n"
            f"  reply: median {median:.1f} ms, 95th percentile {p95:.1f} ms, "
            f"99th {p99:.1f} ms, longest {waits.max():.0f} ms\n"
            f"  server: {1000 * (cpu_seconds([server]) - before[1]) / len(waits):.2f} ms of CPU "
            f"time a request; {sum(person.bookings for person in people)} bookings in "
            f"{sum(person.conversations for person in people)} conversations\n"
            f"  learner: {await learned(link) - before[0]} dialogs learned, in "
            f"{cpu_seconds(server.children()) - before[2]:.0f} s of CPU time",
            flush=True,
        )


async def measure_memory(server, link):
    size = CONVERSATIONS // STEPS
    for step in range(1, STEPS + 1):
        tickets = iter(range(1, size + 1))
        people = await crowd(
            link, lambda left=tickets: next(left, False), pauses=False, says_all=True
        )
        learner = max(child.memory_info().rss for child in server.children())
        print(
            f"{step * size:6} conversations: server {server.memory_info().rss / 1e6:.0f} MB, "
            f"learner {learner / 1e6:.0f} MB with {await learned(link)} dialogs learned; "
            f"{sum(person.bookings for person in people)} more bookings",
            flush=True,
        )


def main():
    measures = {"latency": measure_latency, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=measures, nargs="?", default="latency")
    measure = measures[parser.parse_args().measure]
    print(f"{os.cpu_count()} cores, load average {psutil.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        with serving(Path(folder)) as (server, link):
            asyncio.run(measure(server, link))


if __name__ == "__main__":
    main()
