"""An MkDocs hook that makes the README the home page, and lists the pages in the README's order.

The pages are also read in the repository, where they link to files outside docs/. Each such file
gets a page of its own on the site.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
README = ROOT / "README.md"
LOCAL_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")

# The file of the repository that each page shows, by the page's path on the site.
sources: dict[str, Path] = {}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add a page for the README and for every file outside docs/ that a page links to."""
    pages = {DOCS / file.src_uri: file.src_uri for file in files.documentation_pages()}
    sources.clear()
    sources.update({uri: path for path, uri in pages.items()})
    unread = [README, *pages]
    while unread:
        path = unread.pop()
        if (uri := _page_of(path)) not in sources:
            sources[uri] = path
            inclusion = InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, uri, content=_markdown(path), inclusion=inclusion))
        if path.suffix == ".md":
            outside = (target for target in _links(path) if not target.is_relative_to(DOCS))
            unread += [target for target in outside if _page_of(target) not in sources]

    tabled = [path for path in _links(README, in_tables=True) if path in pages]
    guide = [pages[path] for path in dict.fromkeys([*tabled, *pages])]
    config.nav = [{"Guide": [{"Overview": _page_of(README)}, *guide]}]
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point a page's links at the site's own pages."""
    source = sources.get(page.file.src_uri)
    if source is None or source.suffix != ".md":
        return markdown

    def relink(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        if not target.exists():
            return link[0]
        return posixpath.relpath(_page_of(target), posixpath.dirname(page.file.src_uri) or ".")

    return LOCAL_LINK.sub(relink, markdown)


def _links(page: Path, in_tables: bool = False) -> Iterator[Path]:
    for line in page.read_text("utf-8").splitlines():
        if line.startswith("|") or not in_tables:
            targets = ((page.parent / link).resolve() for link in LOCAL_LINK.findall(line))
            yield from filter(Path.exists, targets)


def _page_of(path: Path) -> str:
    if path in (README, DOCS):
        return "index.md"
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    # MkDocs leaves out any folder whose name begins with a dot.
    return f"repository/{path.relative_to(ROOT).as_posix().removesuffix('.md').lstrip('.')}.md"


def _markdown(path: Path) -> str:
    """Return a Markdown file as it is, and any other file or a folder's files as listings."""
    if path.suffix == ".md":
        return path.read_text("utf-8")
    parts = [f"# {path.relative_to(ROOT).as_posix()}"]
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        parts += [f"## {file.name}"] if file != path else []
        parts.append(_listing(file))
    return "\n\n".join(parts)


def _listing(file: Path) -> str:
    text = file.read_text("utf-8", errors="replace")
    if file.suffix != ".ipynb":
        return f"````{file.suffix[1:]}\n{text}\n````"
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    return "\n\n".join(f"```py\n{code}\n```" if kind == "code" else code for kind, code in cells)
