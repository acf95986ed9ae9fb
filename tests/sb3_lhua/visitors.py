"""A small domain, and people who book in it, for the tests of teaching and of the web page."""

import gymnasium as gym

from sb3_lhua import LHUA

MARKUP = "<img src=x onerror=alert(1)>"
TABLE = f"""service,day,note
Eye test,Monday,{MARKUP}
Eye test,Friday,{MARKUP}
Flu jab,Monday,Kočevje
Flu jab,Friday,Kočevje
"""
QUICK = {"rounds": 1, "gradient_steps": 2, "user_model_steps": 2, "k": 1, "dialogs_per_k": 1}


def clinic(folder):
    """Write the domain into a folder, and return its env."""
    (folder / "visits.csv").write_text(TABLE, "utf-8")
    (folder / "clinic.toml").write_text('table = "visits.csv"\nask = ["service", "day"]\n')
    return gym.make("DialogDomain-v0", domain=folder / "clinic.toml")


def quick_model(env):
    return LHUA("MlpPolicy", env, seed=0, **QUICK)


def answer(reply, wishes):
    """What a person with these wishes says to a reply, which is a dict of its fields."""
    return "yes" if reply["offer"] or not reply["asks"] else wishes.get(reply["asks"], "any")


def book(say, wishes=None):
    """State the wishes through ``say``, agree to all that follows, and return the last reply."""
    wishes = wishes or {"service": "Eye test", "day": "Friday"}
    reply = say(", ".join(wishes.values()))
    for _ in range(40):
        if reply["is_over"]:
            return reply
        reply = say(answer(reply, wishes))
    raise AssertionError(f"The conversation never ended: {reply}")
