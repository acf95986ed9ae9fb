"""The learned user: its networks, and their training on real dialogs."""

from sb3_lhua.user_model.examples import modelled_slots
from sb3_lhua.user_model.networks import UserNetwork
from sb3_lhua.user_model.training import UserTrainer

__all__ = ["UserNetwork", "UserTrainer", "modelled_slots"]
