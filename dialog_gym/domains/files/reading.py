"""What the readers of every format share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dialog_gym.common.spelling import hint
from dialog_gym.domains.limits import check_limit


@contextmanager
def blame(place: Path | str) -> Iterator[None]:
    """Begin the message of any ``ValueError`` with the place where it arose."""
    try:
        yield
    except RecursionError:
        raise ValueError(f"{place}: it is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def check_file(path: Path, limit: int) -> None:
    """Refuse a file that is missing or has more than ``limit`` bytes."""
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such file")
    check_limit(path.stat().st_size, limit, "bytes")


def read_text(path: Path, limit: int, encoding: str = "UTF-8", advice: str = "") -> str:
    """Return a file's text, without any byte order mark.

    :param advice: What else a user can do about a file in another encoding
    """
    check_file(path, limit)
    try:
        return path.read_text(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"encoding: {encoding!r} is not the name of an encoding") from None
    except UnicodeError as error:
        place = "it"
        if isinstance(error, UnicodeDecodeError):
            place = "line {}".format(error.object.count(b"\n", 0, error.start) + 1)
        raise ValueError(f"{place} is not {encoding} text. Save it as UTF-8{advice}") from None


def choose_table(names: Sequence[str], name: str | None, likely: Sequence[str] = ()) -> str:
    """Return the table or sheet to read.

    :param name: The one that the user named, if any
    :param likely: Those among which to choose if the user named none; all of them by default
    """
    if not names:
        raise ValueError("the file holds no table")
    if name is None and len(likely or names) > 1:
        raise ValueError(f"it holds the tables {names}: choose one with table_name or --table-name")
    if name is not None and name not in names:
        raise ValueError(f"{name!r} is none of its tables, {names}{hint(name, names)}")
    return (likely or names)[0] if name is None else name
