"""From a domain file, and the files that it names, to a ``Domain``."""

import warnings
from os import PathLike
from pathlib import Path

from dialog_gym.common.spelling import hint
from dialog_gym.domains.columns import missing_values
from dialog_gym.domains.domain import Domain, GoalError
from dialog_gym.domains.files.goal_files import read_goals
from dialog_gym.domains.files.reading import blame
from dialog_gym.domains.files.schema import read_domain_file, read_toml
from dialog_gym.domains.files.tables import read_table
from dialog_gym.domains.phrases import check_phrases

DOMAIN_FILE = "domain.toml"


class UnknownValueWarning(UserWarning):
    """A goal wants a value that no row has, which may be meant or may be a slip."""


def load_domain(path: str | PathLike[str]) -> Domain:
    """Load the domain that a TOML file describes.

    :param path: The file, or a folder that holds it as ``domain.toml``
    """
    path = Path(path).expanduser()
    if path.is_dir():
        path /= DOMAIN_FILE
    if path.is_file() and path.suffix.lower() != ".toml":
        raise ValueError(
            f"{path}: a domain is a .toml file. `lhua domain init` makes one for a table"
        )
    file = read_domain_file(path)
    slots = [*file.ask, *(file.answer or ())]
    table = read_table(_beside(path, "table", file.table), slots, file.table_name, file.encoding)
    goals, places, goal_notes = None, list[str](), []
    if file.goals is not None:
        slots += table.rows[0] if file.answer is None else ()
        source = _beside(path, "goals", file.goals)
        encoding = file.goals_encoding or file.encoding
        goal_table = read_table(source, slots, file.goals_table_name, encoding)
        goals, places = read_goals(source, goal_table, slots, missing_values(file.missing))
        goal_notes = [f"in {source.name}, {note}" for note in goal_table.notes]
    phrases, phrases_path = file.phrases, path
    if isinstance(phrases, str):
        phrases_path = _beside(path, "phrases", phrases)
        phrases = read_toml(phrases_path)
    folder = path.resolve().parent.name
    try:
        domain = Domain(
            name=file.name or (folder if path.name == DOMAIN_FILE else path.stem),
            rows=table,
            goals=goals,
            phrases=phrases,
            **file.domain_arguments(),
        )
    except GoalError as error:
        raise ValueError(f"{places[error.index]}: {error.cause}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    domain.notes += goal_notes
    with blame(phrases_path):
        check_phrases(phrases, domain.slots)
    _warn_of_unknown_values(domain, places)
    return domain


def _beside(path: Path, key: str, name: str) -> Path:
    target = path.parent / Path(name).expanduser()
    if not target.is_file():
        likely = hint(name, (other.name for other in path.parent.iterdir()))
        raise FileNotFoundError(f"{path}: {key}: there is no file {target}{likely}")
    return target


def _warn_of_unknown_values(domain: Domain, places: list[str]) -> None:
    for goal, place in zip(domain.goals, places, strict=False):
        if cause := domain.unknown_value(goal):
            message = f"{place}: {cause}. `lhua domain check` lists the goals that can't be met"
            warnings.warn(message, UnknownValueWarning, stacklevel=3)
            return
