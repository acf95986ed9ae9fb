"""Writing files safely: one process at a time, and never half a file."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout


class FileInUseError(OSError):
    """Another process is the file's only writer for now."""


@dataclass
class _Hold:
    """This process's lock on a file, which all its threads share."""

    lock: FileLock
    holders: int = 0
    writing: Any = field(default_factory=threading.RLock)


# The key includes the process id, because a forked child doesn't inherit its parent's locks.
_holds: dict[tuple[int, Path], _Hold] = {}
_holds_guard = threading.Lock()


@contextmanager
def sole_writer(path: str | os.PathLike[str]) -> Iterator[None]:
    """Keep other processes from writing a file, which need not exist yet. They can still read it.

    Enter it before loading a file that you will save again. It can be nested, and any thread of
    this process may write the file. The operating system frees the lock if the process dies.

    :raises FileInUseError: At once, if another process holds the file
    """
    with _held(Path(path).resolve()):
        yield


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a draft that replaces ``path`` once it is whole. An error or a kill leaves the old file.

    The new file keeps the old one's permissions.

    :raises FileInUseError: If another process holds the file with ``sole_writer``
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise OSError(f"Can't write {path}: it is not a regular file")
    draft = _hidden_beside(target, "tmp")
    with _held(target) as hold, hold.writing:
        try:
            draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            if error.errno and error.filename in (None, str(draft)):
                raise OSError(error.errno, error.strerror, os.fspath(path)) from error
            raise
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _held(target: Path) -> Iterator[_Hold]:
    key = os.getpid(), target
    with _holds_guard:
        hold = _holds[key] = _holds.get(key) or _Hold(_acquire(target))
        hold.holders += 1
    try:
        yield hold
    finally:
        with _holds_guard:
            hold.holders -= 1
            if not hold.holders:
                del _holds[key]
                # Windows can't remove an open file, and there the release removes it.
                with suppress(OSError):
                    Path(hold.lock.lock_file).unlink()
                hold.lock.release()


def _acquire(target: Path) -> FileLock:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_hidden_beside(target, "lock"), thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise FileInUseError(
            f"{target} is in use: another process is writing it. "
            "Stop that process or let it finish, or work on a copy."
        ) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    # Only a writer that was killed can have left a draft.
    _hidden_beside(target, "tmp").unlink(missing_ok=True)
    return lock


def _hidden_beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".{target.name}.{suffix}")
