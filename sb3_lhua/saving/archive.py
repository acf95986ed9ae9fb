"""The file format of saved models and buffers: a zip of plain data, free of our module paths."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch as th

from dialog_gym.common.files import atomic_write
from dialog_gym.common.formats import check_format

FORMAT = 2
HEADER = "lhua.json"

Location = str | os.PathLike[str] | IO[bytes] | io.BufferedIOBase


def file_to_write(where: Location, suffix: str) -> Path | None:
    """Return the file that saving to a name writes, or ``None`` for a stream."""
    if not isinstance(where, str | os.PathLike):
        return None
    path = Path(where)
    return path if path.suffix else path.with_suffix(suffix)


def file_to_read(where: Location, kind: str, suffix: str) -> Path | None:
    """Return the file that loading from a name reads, or ``None`` for a stream."""
    if (written := file_to_write(where, suffix)) is None:
        return None
    for candidate in (written, Path(f"{where}{suffix}"), Path(str(where))):
        if candidate.is_file():
            return candidate
    raise FileNotFoundError(f"There is no saved {kind} at {where}")


def write_archive(where: Location, kind: str, entries: Mapping[str, Any], suffix: str) -> None:
    """Write text entries as they are and others through torch. A path is written atomically."""
    path = file_to_write(where, suffix)
    target: Any = atomic_write(path) if path else nullcontext(where)
    with (
        target as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        zipped.writestr(HEADER, json.dumps({"kind": kind, "format": FORMAT}))
        for name, content in entries.items():
            if not isinstance(content, str):
                th.save(_pack(content), stream := io.BytesIO())
                content = stream.getbuffer()
            zipped.writestr(name, content)


def read_archive(
    where: Location, kind: str, suffix: str, only: Sequence[str] = ()
) -> dict[str, Any]:
    """Every entry of an archive, or only the named ones."""
    where = file_to_read(where, kind, suffix) or where
    try:
        with zipfile.ZipFile(where) as zipped:
            _check_header(zipped, where, kind)
            return {name: _decode(name, zipped.read(name)) for name in only or zipped.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{where} is cut off, damaged or not a saved {kind}: {error}") from error


def _check_header(zipped: zipfile.ZipFile, where: Location, kind: str) -> None:
    header = json.loads(zipped.read(HEADER)) if HEADER in zipped.namelist() else {}
    if header.get("kind") != kind:
        raise ValueError(f"{where} is not a {kind} saved by sb3_lhua")
    check_format(header["format"], FORMAT, where)


def _decode(name: str, content: bytes) -> Any:
    if name.endswith(".json"):
        return content.decode()
    return _unpack(th.load(io.BytesIO(content), map_location="cpu", weights_only=True))


def _pack(tree: Any) -> Any:
    """Arrays travel as marked tensors, because torch's safe loader refuses NumPy's own."""
    if isinstance(tree, np.ndarray):
        return {"ndarray": th.from_numpy(np.ascontiguousarray(tree))}
    if isinstance(tree, np.generic):
        return tree.item()
    if isinstance(tree, dict):
        return {_uncompiled(key): _pack(value) for key, value in tree.items()}
    if isinstance(tree, list | tuple):
        return list(map(_pack, tree)) if isinstance(tree, list) else tuple(map(_pack, tree))
    return tree


def _uncompiled(key: Any) -> Any:
    """Return a weight's name without the prefix that ``torch.compile`` gives it."""
    return key.replace("_orig_mod.", "") if isinstance(key, str) else key


def _unpack(tree: Any) -> Any:
    if isinstance(tree, dict) and isinstance(tree.get("ndarray"), th.Tensor):
        return tree["ndarray"].numpy()
    if isinstance(tree, dict):
        return {key: _unpack(value) for key, value in tree.items()}
    return [_unpack(item) for item in tree] if isinstance(tree, list) else tree
