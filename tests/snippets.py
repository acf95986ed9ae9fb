"""Run a page's Python blocks, in order, or a script: `python tests/snippets.py README.md`.

It needs only the installed package, so that it can check a wheel too.
"""

import re
import sys
import textwrap
from pathlib import Path

SHORT_DEFAULT_BUDGET = "import sb3_lhua; sb3_lhua.DialogDQN.default_dialogs = 5"
BLOCK = re.compile(
    r"(?P<excuse><!-- not run: .+ -->\s+)?^ *```python\n(?P<code>(?s:.*?))^ *```$", re.MULTILINE
)


def python_blocks(page):
    """The code of each block that should run, padded so that line numbers are the page's."""
    return [
        "\n" * page.count("\n", 0, block.start("code")) + textwrap.dedent(block["code"])
        for block in BLOCK.finditer(page)
        if not block["excuse"]
    ]


def main(path):
    text = path.read_text("utf-8")
    exec(SHORT_DEFAULT_BUDGET)
    namespace = {"__name__": "__main__"}
    for code in python_blocks(text) if path.suffix == ".md" else [text]:
        exec(compile(code, path, "exec"), namespace)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
