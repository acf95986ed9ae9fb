"""Fingerprints of the code that decides a run's numbers, so that an edit never meets old runs."""

import ast
import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

OUR_PACKAGES = ("dialog_gym", "sb3_lhua")
# These parts of our own code only show results or talk to people, so they change no run.
NO_EFFECT_ON_RUNS = re.compile(r"(cli|assistant)/|experiments/(plots|summary|tables|results)\.py")
# These are known by their versions, which each run records.
LIBRARIES = ("gymnasium", "numpy", "sb3_contrib", "stable_baselines3", "torch")
IMPORT_PATH = re.compile(r"([\w.]+)[:.][\w./-]+")

# Each module's spec and fingerprint, as this process first saw them. A reload makes a new spec.
_first_seen: dict[str, tuple[object, str]] = {}


def modules_named_in(data: Any) -> Iterator[str]:
    """Yield the modules of the import paths, classes, functions and objects in nested data."""
    if isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from modules_named_in(item)
    elif isinstance(data, str):
        if match := IMPORT_PATH.fullmatch(data):
            yield match[1]
    else:
        yield getattr(data, "__module__", None) or type(data).__module__


def with_their_imports(modules: Iterable[str]) -> set[str]:
    """Return the user's modules among these, and those of the user's that they import in turn.

    An installed library is left out, unless one of ``modules`` belongs to it.
    """
    waiting = list(modules)
    named = {_package(name) for name in waiting}
    found: set[str] = set()
    seen = set()
    while waiting:
        name = waiting.pop()
        if name in seen or _package(name) in (*OUR_PACKAGES, *LIBRARIES, *sys.stdlib_module_names):
            continue
        seen.add(name)
        file = _source_file(name)
        if file and (_package(name) in named or not _is_installed(file)):
            found.add(name)
            waiting += [*_imported_by(name, file), name.rpartition(".")[0]]
    return found


def fingerprints(modules: Iterable[str]) -> dict[str, str]:
    """Return a hash of each module's source as it is on disk. Our own packages count whole."""
    found = {name: _fingerprint(name) for name in sorted(modules)}
    for name, fingerprint in found.items():
        _as_loaded(name, fingerprint)
    return found


def check_same_code(expected: dict[str, str]) -> None:
    """Raise a ``RuntimeError`` unless this process runs the code that has these fingerprints."""
    for name, fingerprint in expected.items():
        # A worker's main module is not the user's script, whose definitions are sent to it.
        if name != "__main__" and _as_loaded(name) != fingerprint:
            raise RuntimeError(
                f"This process has other code for {name} than the comparison began with. "
                "After an edit, restart Python. On a cluster, install the same code everywhere."
            )


def _as_loaded(name: str, on_disk: str | None = None) -> str:
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or _first_seen.get(name, (None,))[0] is not spec:
        _first_seen[name] = spec, on_disk or _fingerprint(name)
    return _first_seen[name][1]


def _fingerprint(name: str) -> str:
    if (file := _source_file(name)) is None:
        return "missing"
    files = [file]
    if name in OUR_PACKAGES:
        every = {path.relative_to(file.parent).as_posix() for path in file.parent.rglob("*.py")}
        files = [file.parent / path for path in sorted(every) if not NO_EFFECT_ON_RUNS.match(path)]
    source = b"".join(path.read_bytes() for path in files).replace(b"\r\n", b"\n")
    return "sha256:" + hashlib.sha256(source).hexdigest()[:16]


def _source_file(name: str) -> Path | None:
    """Find a module's Python file without importing anything."""
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
        options = [Path(origin)] if origin else []
    elif "." in name:
        stems = _folders(name)
        options = [*(it / "__init__.py" for it in stems), *(it.with_suffix(".py") for it in stems)]
    else:
        spec = importlib.util.find_spec(name) if name else None
        options = [Path(spec.origin)] if spec and spec.origin else []
    return next((file for file in options if file.suffix == ".py" and file.is_file()), None)


def _folders(name: str) -> list[Path]:
    """Return where a dotted name would lie if it were a package."""
    package, *rest = name.split(".")
    with suppress(ValueError):  # The name is empty, or belongs to a module that has no spec.
        if spec := importlib.util.find_spec(package):
            return [Path(folder, *rest) for folder in spec.submodule_search_locations or ()]
    return []


def _imported_by(name: str, file: Path) -> Iterator[str]:
    """Yield every name that a module imports and that may be a module, in its functions too."""
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    with suppress(SyntaxError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _package(name: str) -> str:
    return name.partition(".")[0]


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
