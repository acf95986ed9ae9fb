"""Describing a run's inputs as plain data, by which two runs are known to be the same."""

import dataclasses
import hashlib
import inspect
import json
import os
from typing import Any

import cloudpickle
import numpy as np

from dialog_gym import Domain, Goal
from dialog_gym.common.importing import import_path
from sb3_lhua.saving.env_spec import table_fingerprint

DOMAIN_PARTS = ("slots", "ask", "answer", "basic", "lead", "details", "values", "goals", "phrases")


def plain(data: Any) -> Any:
    """Return data as it would come back from a JSON file, with a stand-in for each object."""
    return json.loads(json.dumps(data, default=_stand_in))


def digest(data: Any) -> str:
    """Return a short hash of nested data."""
    return hashlib.sha256(json.dumps(plain(data), sort_keys=True).encode()).hexdigest()[:16]


def _stand_in(value: Any) -> Any:
    if isinstance(value, bytes):
        return "sha256:" + hashlib.sha256(value).hexdigest()[:16]
    if isinstance(value, Domain):
        parts = [getattr(value, part) for part in DOMAIN_PARTS]
        return "sha256:" + digest([table_fingerprint(value), *parts])
    if isinstance(value, Goal):
        return [list(value.constraints.items()), value.requests]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    is_definition = inspect.isclass(value) or inspect.isfunction(value)
    if is_definition and _has_a_file(value) and "<" not in value.__qualname__:
        return import_path(value)
    if dataclasses.is_dataclass(value) and not is_definition:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"class": type(value), **fields}
    # For a lambda, or a class defined in a notebook, the pickle holds the code itself.
    try:
        pickled = cloudpickle.dumps(value)
    except Exception as error:
        raise ValueError(f"{value!r:.60} can't be recorded or sent to a worker: {error}") from error
    return f"{import_path(value if is_definition else type(value))} {_stand_in(pickled)}"


def _has_a_file(definition: Any) -> bool:
    return hasattr(inspect.getmodule(definition), "__file__")
