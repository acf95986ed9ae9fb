"""The learned user: its networks, and their training on real dialogs."""

from sb3_lhua.user_model.networks import UserNetwork
from sb3_lhua.user_model.training import UserTrainer, modelled_slots

__all__ = ["UserNetwork", "UserTrainer", "modelled_slots"]
