"""Domains: the tables, roles and goals that dialogs are about, and where they come from."""

from functools import cache
from os import PathLike
from pathlib import Path

from dialog_gym.domains import builtin
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files import tcbot
from dialog_gym.domains.files.loading import load_domain

# The values of ``domain`` that are names, not paths.
DOMAIN_NAMES = (*builtin.NAMES, *tcbot.VARIANTS)


def find_domain(
    source: str | PathLike[str] | Domain | None, data_dir: str | PathLike[str] | None = None
) -> Domain:
    """Return the domain that an env's ``domain`` argument stands for."""
    if isinstance(source, str) and source in tcbot.VARIANTS:
        return tcbot.load(source, data_dir)
    if data_dir is not None:
        raise ValueError("data_dir is only for MovieBookingDDQ-v0 and MovieBookingTCBot-v0")
    if isinstance(source, Domain):
        return source
    if isinstance(source, str) and source in builtin.NAMES:
        return _load_builtin(source)
    if isinstance(source, str | PathLike):
        if not Path(source).expanduser().exists():
            raise FileNotFoundError(
                f"{source} is neither a file nor a built-in domain ({', '.join(builtin.NAMES)})"
            )
        return load_domain(source)
    raise ValueError("Name the domain: gym.make('DialogDomain-v0', domain='path/domain.toml')")


@cache
def _load_builtin(name: str) -> Domain:
    return load_domain(builtin.FOLDER / name)
