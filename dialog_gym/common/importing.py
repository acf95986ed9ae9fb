"""Finding a user's own class or function by its import path."""

import pkgutil
import sys
from pathlib import Path
from typing import Any


def search_current_folder() -> None:
    """Let modules in the current folder be imported. Installed modules keep their precedence."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)


def import_object(path: str, what: str) -> Any:
    """Return the object at a path such as ``"my_module:MyClass"``.

    :param what: What the object is, for the error message, such as ``"user"``
    """
    search_current_folder()
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"Can't import the {what} {path!r}: {error}") from error


def import_path(definition: Any) -> str:
    """Return the path by which ``import_object`` finds a class or a function."""
    return f"{definition.__module__}:{definition.__qualname__}"
