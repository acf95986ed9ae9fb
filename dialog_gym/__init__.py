"""Task-oriented dialog environments for Gymnasium. Importing this registers their ids."""

from dialog_gym.acts import Act, Verdict
from dialog_gym.domain import Domain
from dialog_gym.domains.checking import check_domain
from dialog_gym.domains.drafting import init_domain
from dialog_gym.domains.loading import load_domain
from dialog_gym.env import DialogEnv
from dialog_gym.goals import Goal
from dialog_gym.registration import ENV_IDS, register_envs
from dialog_gym.transcript import Transcript
from dialog_gym.users.agenda import AgendaUser
from dialog_gym.users.base import User
from dialog_gym.users.human import HumanUser
from dialog_gym.users.learned import UserModel
from dialog_gym.wrappers import LearnedUser, ReplaceUser

__all__ = [
    "ENV_IDS",
    "Act",
    "AgendaUser",
    "DialogEnv",
    "Domain",
    "Goal",
    "HumanUser",
    "LearnedUser",
    "ReplaceUser",
    "Transcript",
    "User",
    "UserModel",
    "Verdict",
    "check_domain",
    "init_domain",
    "load_domain",
]

register_envs()
