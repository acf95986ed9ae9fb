"""Task-oriented dialog environments for Gymnasium. Importing this registers their ids."""

from dialog_gym.acts import Act, Verdict
from dialog_gym.checking import check_domain
from dialog_gym.dialogs.actions import Actions, IntentActions, SlotActions
from dialog_gym.dialogs.belief_state import BeliefEncoder
from dialog_gym.dialogs.observations import Encoder, NativeEncoder
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files.drafting import init_domain
from dialog_gym.domains.files.loading import load_domain
from dialog_gym.envs.env import DialogEnv
from dialog_gym.envs.human import HumanUser
from dialog_gym.envs.registration import ENV_IDS, register_envs
from dialog_gym.envs.wrappers import LearnedUser, ReplaceUser
from dialog_gym.goals import Goal
from dialog_gym.users.agenda import AgendaUser
from dialog_gym.users.base import User
from dialog_gym.users.learned import UserModel
from dialog_gym.users.personas import Crowd, Persona

__all__ = [
    "ENV_IDS",
    "Act",
    "Actions",
    "AgendaUser",
    "BeliefEncoder",
    "Crowd",
    "DialogEnv",
    "Domain",
    "Encoder",
    "Goal",
    "HumanUser",
    "IntentActions",
    "LearnedUser",
    "NativeEncoder",
    "Persona",
    "ReplaceUser",
    "SlotActions",
    "Transcript",
    "User",
    "UserModel",
    "Verdict",
    "check_domain",
    "init_domain",
    "load_domain",
]

register_envs()
