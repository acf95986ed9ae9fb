"""Finding what an entry's ``algorithm`` stands for."""

import inspect
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from dialog_gym.common.importing import import_object
from dialog_gym.common.spelling import fold_name, unknown_name
from dialog_gym.scripted import Script
from sb3_lhua.algorithms import ALGORITHMS, DialogDQN
from sb3_lhua.experiments.config import name_of
from sb3_lhua.experiments.contenders import Contender
from sb3_lhua.experiments.fixed_policies import BestScript, FunctionPolicy, RuleAgent, ScriptPolicy
from sb3_lhua.experiments.learners import TUNED_DQN, DialogLearner, SB3Learner

FIXED = {
    policy.name: policy
    for policy in (RuleAgent("rule"), ScriptPolicy("Script", Script()), BestScript("best-script"))
}
STOCK = {
    "DQN": "stable_baselines3:DQN",
    TUNED_DQN: "stable_baselines3:DQN",
    "PPO": "stable_baselines3:PPO",
    "A2C": "stable_baselines3:A2C",
    "QRDQN": "sb3_contrib:QRDQN",
    "MaskablePPO": "sb3_contrib:MaskablePPO",
    "RecurrentPPO": "sb3_contrib:RecurrentPPO",
}


def find_contender(algorithm: Any) -> Contender:
    """Return the contender for one of our names, an import path, a class, a script or a function.

    Our names may be written in any letter case, with or without hyphens.
    """
    if not isinstance(algorithm, str):
        return _wrapped(name_of(algorithm), algorithm)
    known = {fold_name(name): name for name in (*ALGORITHMS, *FIXED, *STOCK)}
    name = known.get(fold_name(algorithm), algorithm)
    if name in FIXED:
        return FIXED[name]
    if name not in known.values() and not {".", ":"} & set(name):
        raise unknown_name("algorithm", name, known.values())
    return _wrapped(name, ALGORITHMS.get(name) or import_object(STOCK.get(name, name), "algorithm"))


def _wrapped(name: str, found: Any) -> Contender:
    if isinstance(found, Script):
        return ScriptPolicy(name, found)
    if not inspect.isclass(found):
        if callable(found):
            return FunctionPolicy(name, found)
    elif issubclass(found, DialogDQN):
        return DialogLearner(name, found)
    elif issubclass(found, BaseAlgorithm):
        return SB3Learner(name, found)
    elif issubclass(found, Script):
        return ScriptPolicy(name, found())
    raise ValueError(
        f"{name!r} is not a Stable-Baselines3 algorithm's class, a Script or a function"
    )
