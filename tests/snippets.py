"""Run a page's Python blocks, in order, or a script: `python tests/snippets.py README.md`.

It needs only the installed package, so that it can check a wheel too.
"""

import os
import re
import sys
import textwrap
from multiprocessing import get_context
from pathlib import Path

SHORT_DEFAULT_BUDGET = "import sb3_lhua; sb3_lhua.DialogDQN.default_dialogs = 3"
OUTPUT_FILE = "snippets-output.txt"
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
    namespace = {"__name__": "__main__", "__file__": str(path)}
    for code in python_blocks(text) if path.suffix == ".md" else [text]:
        exec(compile(code, path, "exec"), namespace)


def run_in(folder, path, *arguments):
    """Run a page or a script as the whole work of a new process, and keep its output in a file."""
    os.chdir(folder)
    sys.argv = [str(path), *arguments]
    sys.stdout = sys.stderr = Path(OUTPUT_FILE).open("w", encoding="utf-8")  # noqa: SIM115
    main(path)


def output_of(path, folder, *arguments):
    """Run a page or a script in a new process, which must succeed, and return what it printed."""
    process = get_context("forkserver").Process(target=run_in, args=(folder, path, *arguments))
    process.start()
    process.join()
    output = (folder / OUTPUT_FILE).read_text("utf-8")
    assert process.exitcode == 0, output
    return output


if __name__ == "__main__":
    main(Path(sys.argv[1]))
