"""The registered ids. A change in behaviour gets a new version number."""

from typing import Any

import gymnasium as gym

ENV_IDS: dict[str, dict[str, Any]] = {
    "MovieBooking-v0": {"domain": "movie"},
    "MovieBookingSlots-v0": {"domain": "movie", "actions": "slots"},
    "MovieBookingPeople-v0": {
        "domain": "movie",
        "actions": "slots",
        "user": "people",
        "slot_error_rate": 0.1,
    },
    "MovieBookingDDQ-v0": {"domain": "ddq", "actions": "slots", "observation": "ddq"},
    "MovieBookingTCBot-v0": {
        "domain": "tcbot",
        "actions": "slots",
        "observation": "tcbot",
        "user": "multi-act",
    },
    "RestaurantBooking-v0": {"domain": "restaurant"},
    "TaxiBooking-v0": {"domain": "taxi"},
    "DialogDomain-v0": {},
}


def register_envs() -> None:
    for env_id, kwargs in ENV_IDS.items():
        gym.register(env_id, entry_point="dialog_gym.envs.env:DialogEnv", kwargs=kwargs)
