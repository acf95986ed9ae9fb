"""How quickly the assistant replies, with 200 conversations open at once.

python benchmarks/assistant.py
"""

import time
import tracemalloc

import gymnasium as gym
import numpy as np

from dialog_gym import Domain
from sb3_lhua import LHUA
from sb3_lhua.assistant import Assistant

CONVERSATIONS = 200
OPENINGS = (
    "a double on the 6th of March for 2, under 130",
    "anything but a single, after 6 on a Friday",
    "the cheapest suite with a sea view and a jacuzzi",
    "me and my wife would like a twinn in the morning",
)


def rooms(size):
    rng = np.random.default_rng(0)
    letters = list("abcdefgiklmnoprstu")
    rows = [
        {
            "hotel": "".join(rng.choice(letters, 9)).title() + " Lodge",
            "room_type": rng.choice(["Single", "Double", "Twin", "Suite"]),
            "view": rng.choice(["Sea", "Street", "Garden"]),
            "date": f"2027-03-{rng.integers(1, 29):02}",
            "time": f"{rng.integers(8, 22):02}:00",
            "price": f"€{rng.integers(5000, 30000) / 100:.2f}",
        }
        for _ in range(size)
    ]
    ask = ["date", "room_type", "view", "time", "price", "guests"]
    return Domain(rows=rows, ask=ask, details={"guests": [1, 2, 3, 4]})


def reply_times(assistant):
    """Take turns among the conversations until all have booked, and time each reply."""
    talks = [(assistant.start(), OPENINGS[at % len(OPENINGS)]) for at in range(CONVERSATIONS)]
    seconds = []
    while talks:
        chat, text = talks.pop(0)
        start = time.process_time()
        reply = chat.say(text)
        seconds.append(time.process_time() - start)
        if not reply.is_over:
            talks.append((chat, reply.choices[0] if reply.choices else "yes"))
    return np.array(seconds)


def memory_each(assistant):
    tracemalloc.start()
    chats = [assistant.start() for _ in range(CONVERSATIONS)]
    for chat in chats:
        chat.say(OPENINGS[0])
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size / len(chats)


if __name__ == "__main__":
    print("   rows  indexes (s)  median reply (ms)  95th percentile (ms)  a conversation (kB)")
    for size in (1_000, 10_000, 100_000):
        env = gym.make("DialogDomain-v0", domain=rooms(size))
        model = LHUA("MlpPolicy", env, seed=0)
        start = time.process_time()
        assistant = Assistant(model, env.unwrapped.task)
        indexing = time.process_time() - start
        median, slow = 1e3 * np.percentile(reply_times(assistant), [50, 95])
        memory = memory_each(assistant) / 1e3
        print(f"{size:7}{indexing:13.2f}{median:19.1f}{slow:22.1f}{memory:21.0f}")
