"""An MkDocs hook that makes the API reference from the docstrings.

A name is public if it is in a package's ``__all__``, or if a page of the docs names it. The
reference shows every module that defines a public name or a parent class of one, so it follows the
code when modules move.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("dialog_gym", "sb3_lhua")
# Users meet these objects as arguments and attributes, and never need to import them.
ALSO_SHOWN = (
    "dialog_gym.dialogs.dialog",
    "dialog_gym.dialogs.task",
    "dialog_gym.dialogs.tracker",
    "dialog_gym.domains.database",
    "dialog_gym.domains.scales",
    "dialog_gym.users.learned",
    "dialog_gym.users.situations",
    "sb3_lhua.user_model",
)
IMPORT = re.compile(rf"^ *from ((?:{'|'.join(PACKAGES)})[\w.]*) import (\([^)]*\)|[\w, ]+)", re.M)
DOTTED_NAME = re.compile(rf"`((?:{'|'.join(PACKAGES)})[\w.]*)\.(\w+)")

INTRODUCTION = """\
# Public names

These are the public names, under the module to import them from. The other pages of the reference
follow the folders of the code, and also show the objects that these names take and return.
"""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add a page for each folder of the code, and an index of the public names."""
    extensions = griffe.load_extensions(str(Path(__file__).with_name("fields.py")))
    loader = griffe.GriffeLoader(extensions=extensions, search_paths=[ROOT])
    modules = [module for package in PACKAGES for module in _walk(loader.load(package))]
    public = _public_names(modules)
    targets = [target for names in public.values() for target in names.values()]
    targets += [parent for target in targets if target.is_class for parent in target.mro()]
    shown = {target.module.path for target in targets}
    shown |= {each.path for name in ALSO_SHOWN for each in _walk(loader.modules_collection[name])}

    folders = defaultdict(list)
    for module in modules:
        if module.path in shown and not all(
            m.is_alias or m.is_module for m in module.members.values()
        ):
            folders[_folder_of(module)].append(module)
    pages = {"reference/index.md": _index(public)}
    pages |= {
        f"reference/{name}.md": _page(name, folders[name], public) for name in sorted(folders)
    }
    for uri, markdown in pages.items():
        files.append(File.generated(config, uri, content=markdown))
    config.nav.append({"API reference": list(pages)})
    return files


def _walk(module: griffe.Module) -> Iterator[griffe.Module]:
    yield module
    for _, member in sorted(module.members.items()):
        if isinstance(member, griffe.Module):
            yield from _walk(member)


def _public_names(modules: list[griffe.Module]) -> dict[str, dict[str, griffe.Object]]:
    """Return what each public name stands for, by the module that users import it from."""
    # A package may compute its __all__, so only an import can tell what is in it.
    names = {
        module.path: set(import_module(module.path).__all__ if "__all__" in module.members else ())
        for module in modules
    }
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = page.read_text("utf-8")
        for path, imported in IMPORT.findall(text) + DOTTED_NAME.findall(text):
            names.get(path, set()).update(re.findall(r"\w+", imported))
    public: dict[str, dict[str, griffe.Object]] = defaultdict(dict)
    listed = set()
    for module in modules:
        for name in sorted(names[module.path] & module.members.keys(), key=str.lower):
            member = module.members[name]
            target = member.final_target if member.is_alias else member
            if target.path not in listed and not target.is_module:
                listed.add(target.path)
                public[module.path][name] = target
    return public


def _folder_of(module: griffe.Module) -> str:
    package, *inner = module.path.split(".")
    return f"{package}.{inner[0]}" if inner[1:] or (inner and module.is_init_module) else package


def _index(public: dict[str, dict[str, griffe.Object]]) -> str:
    lines = [INTRODUCTION]
    for path, names in public.items():
        lines += [f"## `{path}`", "", "| Name | Summary |", "|---|---|"]
        for name, target in names.items():
            summary = target.docstring.value.split("\n\n")[0] if target.docstring else ""
            lines.append(f"| [`{name}`][{target.path}] | {' '.join(summary.split())} |")
        lines.append("")
    return "\n".join(lines)


def _page(
    folder: str, modules: list[griffe.Module], public: dict[str, dict[str, griffe.Object]]
) -> str:
    paths = {target.path for names in public.values() for target in names.values()}
    lines = [f"# {folder}"]
    for module in modules:
        lines += [f"## {module.path}", module.docstring.value if module.docstring else ""]
        for name, member in module.members.items():
            if member.is_alias or member.is_module or name.startswith("_"):
                continue
            if member.path in paths or member.has_docstring:
                # A public constant has no docstring, and is shown with its value.
                always = str(member.is_attribute or not member.has_docstrings).lower()
                options = (
                    f"heading_level: 3, show_root_full_path: false, show_if_no_docstring: {always}"
                )
                lines.append(f"::: {member.path}\n    options: {{{options}}}")
    return "\n\n".join(lines)
