"""Finding a model's file, and the files that it was trained on, after a project has moved."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dialog_gym.domains import DOMAIN_NAMES

MODEL_FILE = "model.zip"
#: The arguments of an environment, and the settings of an algorithm, that name a file to read.
PATH_ARGUMENTS = ("domain", "data_dir", "warm_start_log", "pretraining_corpus", "start_from")


def find_model(path: str | os.PathLike[str]) -> Path:
    """Return the file that a model's name stands for, whether or not it exists yet.

    :param path: A folder of ``lhua train``, or a model's file with or without its ``.zip``
    """
    path = Path(path).expanduser()
    zipped = Path(f"{path}.zip")
    if path.is_dir() and ((path / MODEL_FILE).exists() or not zipped.is_file()):
        return path / MODEL_FILE
    if path.suffix:
        return zipped if zipped.is_file() and not path.is_file() else path
    return path if path.is_file() and not zipped.is_file() else zipped


def names_a_file(argument: str, value: Any) -> bool:
    """Return whether an argument's value is a path, rather than a built-in name or an object."""
    if argument not in PATH_ARGUMENTS:
        return False
    is_built_in = argument in ("domain", "pretraining_corpus") and value in DOMAIN_NAMES
    return isinstance(value, os.PathLike) or (isinstance(value, str) and not is_built_in)


def anchored(data: Any, folder: Path, key: str = "") -> Any:
    """Return nested arguments with every path made absolute, starting from ``folder``."""
    if isinstance(data, dict):
        return {name: anchored(item, folder, name) for name, item in data.items()}
    if isinstance(data, list):
        return [anchored(item, folder, key) for item in data]
    return str(_absolute(folder / Path(data).expanduser())) if names_a_file(key, data) else data


def relative_paths(arguments: Mapping[str, Any], record: Path) -> dict[str, str]:
    """Return the way from a file to each absolute path among the arguments that it will record."""
    found: dict[str, str] = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            found |= relative_paths(value, record)
        elif names_a_file(name, value):
            with suppress(ValueError):  # On Windows, no relative path leads to another drive.
                found[value] = Path(os.path.relpath(value, record.resolve().parent)).as_posix()
    return found


def relocated(
    arguments: Mapping[str, Any], relative: Mapping[str, str], record: Path
) -> dict[str, Any]:
    """Return recorded arguments with each path leading to where its file is now.

    A file that was moved or copied along with the record is preferred to the original.

    :param relative: What ``relative_paths`` gave when the record was written
    :param record: The file that the arguments were read from
    """
    found = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, dict):
            found[name] = relocated(value, relative, record)
        elif names_a_file(name, value):
            places = _places(value, relative.get(value), record.resolve())
            found[name] = next((str(place) for place in places if place.exists()), value)
    return found


def _places(original: str, relative: str | None, record: Path) -> Iterator[Path]:
    """Yield the places where a recorded file may be now, the likeliest first."""
    if relative is not None:
        yield _absolute(record.parent / relative)
    # Format 1 has no relative paths, so try each folder above the record as the project's root.
    old = Path(original.replace("\\", "/"))
    for root in record.parents:
        for old_root in reversed(old.parents):
            # While the original exists, only a twin of the record shows that this is a copy.
            if not old.exists() or (old_root / record.relative_to(root)).exists():
                yield root / old.relative_to(old_root)


def _absolute(path: Path) -> Path:
    # A link to a domain file is kept, because the table is looked for beside the link.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
