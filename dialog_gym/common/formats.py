"""Checks that every stored file and every set of arguments goes through."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dialog_gym.common.spelling import unknown_name

Model = TypeVar("Model", bound=BaseModel)


def check_format(found: int, newest: int, what: object) -> None:
    """Refuse a file that a later release wrote.

    :param what: The file, or a few words for it
    """
    if found > newest:
        raise ValueError(
            f"{what} has format {found}, and this version reads up to {newest}: upgrade sb3-lhua"
        )


def validated(model: type[Model], data: Any, noun: str = "key") -> Model:
    """Build a pydantic model, or raise a ``ValueError`` that names the first fault in plain words.

    :param noun: What the user calls one of the model's fields, such as ``"setting"``
    """
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
    # A misspelt key is also a missing one, and the misspelling says more.
    fault = max(faults, key=lambda fault: fault["type"] == "extra_forbidden")
    path = _path_in(data, fault["loc"], is_missing=fault["type"] == "missing")
    place = " ".join(f"no. {step + 1}" if isinstance(step, int) else step for step in path)
    if fault["type"] == "extra_forbidden" and len(path) == 1:
        raise unknown_name(noun, place, model.model_fields)
    if fault["type"] == "missing":
        raise ValueError(f"The {noun} {place!r} is missing")
    # A field with several allowed types has a fault for each of them.
    reasons = " or ".join(
        dict.fromkeys(
            other["msg"].removeprefix("Value error, ")
            for other in faults
            if _path_in(data, other["loc"]) == path
        )
    )
    if isinstance(fault["input"], dict) or not place:
        raise ValueError(f"{place}: {reasons}" if place else reasons)
    raise ValueError(f"{place}={fault['input']!r:.60} is refused: {reasons}")


def _path_in(data: Any, location: tuple[Any, ...], is_missing: bool = False) -> list[Any]:
    """Return the keys that lead to a fault, without the names of types that pydantic adds."""
    path = []
    for step in location:
        is_index = isinstance(data, list | tuple) and step in range(len(data))
        if is_index or (isinstance(data, dict) and step in data):
            path.append(step)
            data = data[step]
    return [*path, location[-1]] if is_missing else path
