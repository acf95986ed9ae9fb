"""The env's user, action space and encoder, from a name, an object, a class or an import path."""

import copy
import inspect
import re
from collections.abc import Mapping
from typing import Any

from dialog_gym.common.importing import import_object
from dialog_gym.common.spelling import hint
from dialog_gym.dialogs.actions import Actions, IntentActions, SlotActions
from dialog_gym.dialogs.belief_state import BeliefEncoder
from dialog_gym.dialogs.observations import DDQEncoder, Encoder, NativeEncoder, TCBotEncoder
from dialog_gym.domains.domain import Domain
from dialog_gym.users.base import User
from dialog_gym.users.personas import NAMED_USERS

ENCODERS = {
    "native": NativeEncoder,
    "belief": BeliefEncoder,
    "ddq": DDQEncoder,
    "tcbot": TCBotEncoder,
}


def make_user(choice: Any) -> User:
    """Return the user that an env's ``user`` argument stands for."""
    if isinstance(choice, str) and choice in NAMED_USERS:
        return NAMED_USERS[choice]()
    # Vectorised envs are given the same arguments, and a user holds one dialog at a time.
    return copy.deepcopy(_make("user", choice, NAMED_USERS, User))


def make_actions(choice: Any, domain: Domain, reads_back: bool) -> Actions:
    """Return the action space that an env's ``actions`` argument stands for.

    :param reads_back: Whether ``confirm_question`` carries a value in the space named "slots"
    """
    named = {"intents": IntentActions(), "slots": SlotActions(domain, reads_back)}
    actions = _make("actions", choice, named, Actions, domain=domain)
    slots = re.findall(r"^(?:inform|request)\((.+)\)$", "\n".join(actions.names), re.MULTILINE)
    if isinstance(actions, SlotActions) and (unknown := sorted(set(slots) - set(domain.slots))):
        raise ValueError(
            f"The action space has slots that {domain.name} lacks: {unknown}. Pass its class as "
            "actions, and the env will make one that fits."
        )
    return actions


def make_encoder(choice: Any, domain: Domain, max_turns: int) -> Encoder:
    """Return the encoder that an env's ``observation`` argument stands for."""
    encoder = _make("observation", choice, ENCODERS, Encoder, domain=domain, max_turns=max_turns)
    if (encoder.domain.slots, encoder.max_turns) != (domain.slots, max_turns):
        raise ValueError(
            f"The encoder was made for {encoder.domain.name} with max_turns={encoder.max_turns}, "
            f"and the env has {domain.name} with max_turns={max_turns}. Pass the encoder's class "
            "as observation, and the env will make one that fits."
        )
    return encoder


def _make(argument: str, choice: Any, named: Mapping[str, Any], kind: type, **given: Any) -> Any:
    """Resolve a name or an import path, call a class with ``given``, and check the result."""
    found = choice
    if isinstance(choice, str) and choice in named:
        found = named[choice]
    elif isinstance(choice, str) and (":" in choice or "." in choice):
        found = import_object(choice, argument)
    if isinstance(found, type) and issubclass(found, kind):
        found = _call(argument, found, given)
    if isinstance(found, type) or not isinstance(found, kind):
        needs = "has open() and reply()" if kind is User else f"derives from {kind.__name__}"
        likely = hint(choice, list(named)) if isinstance(choice, str) else ""
        raise ValueError(
            f"{argument} must be one of {list(named)}, an object or a class that {needs}, or an "
            f"import path such as 'my_module:MyClass', not {choice!r}{likely}"
        )
    return found


def _call(argument: str, cls: type, given: Mapping[str, Any]) -> Any:
    signature = inspect.signature(cls)
    # A class that is the same in every domain, such as IntentActions, takes no argument.
    arguments = given.values() if signature.parameters else ()
    try:
        signature.bind(*arguments)
    except TypeError as error:
        call = f"{cls.__name__}({', '.join(given)})"
        raise ValueError(f"The class given as {argument} is called as {call}: {error}") from None
    return cls(*arguments)
