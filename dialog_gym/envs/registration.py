"""The registered ids. A change in behaviour gets a new version number."""

import gymnasium as gym

ENV_IDS: dict[str, dict[str, str]] = {
    "MovieBooking-v0": {"domain": "movie"},
    "MovieBookingSlots-v0": {"domain": "movie", "actions": "slots"},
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
