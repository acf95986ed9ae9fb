"""Downloading published data into the cache, checked by SHA-256."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pooch

RETRIES = 3
TIMEOUT_SECONDS = 30


def fetch(title: str, name: str, url: str, hashes: Mapping[str, str], advice: str = "") -> Path:
    """Return a folder of the cache, after downloading any file that is missing or damaged.

    :param title: What messages call the data
    :param name: The folder's name in the cache
    :param url: The address of the folder that the files come from
    :param hashes: The SHA-256 of each file, by its name
    :param advice: Another way out, for the message about a failed download
    """
    cache = Path(os.environ.get("DIALOG_GYM_DATA") or pooch.os_cache("dialog-gym"))
    folder = cache.expanduser() / name
    files = pooch.create(folder, url, registry=dict(hashes), retry_if_failed=RETRIES)
    wanted = [file for file in hashes if not _is_intact(folder / file, hashes[file])]
    damaged = [file for file in wanted if (folder / file).exists()]
    try:
        for file in wanted:
            files.fetch(file, downloader=_download)
    except (OSError, ValueError) as error:
        fault = f"The cached {damaged[0]} is damaged" if damaged else "The data is not in the cache"
        raise FileNotFoundError(
            f"{fault}, and the download of {title} failed ({error}).\n"
            f"Put {', '.join(wanted)} from {url} into {folder}. Or set DIALOG_GYM_DATA to "
            f"a folder that holds {name}/{advice}."
        ) from error
    return folder


def _is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and pooch.file_hash(str(path)) == sha256


def _download(url: str, draft: Any, files: Any, check_only: bool = False) -> None:
    # pooch's draft is private to its owner. A new file gets the mode that the umask allows.
    Path(draft).unlink()
    pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, draft, files)
