"""Loading a model for a command, without importing torch before the command runs."""

from typing import Any


def load_with_env(*args: Any, **kwargs: Any) -> Any:
    from sb3_lhua.algorithms import with_env

    return with_env.load_with_env(*args, **kwargs)
