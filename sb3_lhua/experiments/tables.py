"""Writing points and summaries as tables: for people, and as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from dialog_gym.dialogs.transcript import printable

LEGEND = "Mean over seeds [95% bootstrap interval] (worst seed)"
# A measure's decimal places, by the first word of its name.
DIGITS = {"dialogs": 0, "CPU": 1, "return": 1, "turns": 1, "failed": 1, "area,": 3}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
LATEX_ESCAPES = str.maketrans(
    {char: rf"\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def for_people(summary: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield a summary as titled tables of text, with a row for each curve.

    Each task has a table of its own, and another for the paired differences.
    """
    parts = summary["measure"].str.partition(" minus ")
    rows = summary.assign(measure=parts[0], baseline=parts[2])
    for task, of_task in rows.groupby("task", sort=False):
        for baseline, part in of_task.groupby("baseline", sort=True):
            title = [task, f"Paired differences from {baseline!s}" if baseline else ""]
            yield ": ".join(map(str, filter(None, title))), _widen(part)


def to_csv(table: pd.DataFrame) -> str:
    """Return a table as CSV. Text that a spreadsheet would run gets an apostrophe before it."""
    inert = table.map(
        lambda v: f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v
    )
    return inert.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def to_markdown(summary: pd.DataFrame) -> str:
    """Return a summary as Markdown tables."""

    def inert(text: Any) -> str:
        return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", printable(str(text)))

    text = ""
    for title, table in for_people(summary):
        lines = [["", *table.columns], ["---"] * (len(table.columns) + 1)]
        lines += [[inert(label), *cells] for label, cells in table.iterrows()]
        text += f"**{inert(title)}**\n\n" if title else ""
        text += "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"
    return f"{text}{LEGEND}.\n"


def to_latex(summary: pd.DataFrame) -> str:
    """Return a summary as LaTeX tables that need the ``booktabs`` package.

    A table has the measures of one budget, or those of the whole curve, so that it stays narrow.
    """
    text = "% Mean over seeds, with its 95% bootstrap interval. Needs \\usepackage{booktabs}.\n"
    for title, table in for_people(summary):
        groups: dict[str, list[str]] = {}
        for measure in table.columns.drop("seeds"):
            budget = re.search(r" (?:at|by) (\d+)$", measure)
            groups.setdefault(budget[1] if budget else "", []).append(measure)
        for measures in groups.values():
            text += f"\n{_tabular(title, table[measures])}"
    return text


#: How a summary is written to a file with each suffix.
WRITERS: dict[str, Callable[[pd.DataFrame], str]] = {
    ".csv": to_csv,
    ".md": to_markdown,
    ".tex": to_latex,
}


def _widen(summary: pd.DataFrame) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for row in summary.to_dict("records"):
        cells = rows.setdefault(row["label"], {"seeds": str(row["seeds"])})
        cells[row["measure"]] = _cell(row)
    return pd.DataFrame(list(rows.values()), index=list(rows)).fillna("")


def _cell(row: dict[Any, Any]) -> str:
    style = f"{'+' if row['baseline'] else ''}z.{DIGITS.get(row['measure'].split()[0], 2)}f"
    value, low, high, worst = (
        "never" if np.isinf(row[name]) else format(row[name], style)
        for name in ("value", "low", "high", "worst_seed")
    )
    return value if "nan" in low or low == "never" else f"{value} [{low}, {high}] ({worst})"


def _tabular(title: str, table: pd.DataFrame) -> str:
    def inert(text: Any) -> str:
        # The braces keep a leading [ or * from being read as part of the line break above.
        return f"{{{printable(str(text)).translate(LATEX_ESCAPES)}}}"

    def cell(text: str) -> str:
        value, _, bounds = text.partition(" (")[0].replace("-", "$-$").partition(" ")
        return rf"{value} {{\scriptsize {bounds}}}" if bounds else value

    lines = [
        r"\begin{center}\small",
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
        r"\toprule",
    ]
    if title:
        lines.append(rf"\multicolumn{{{len(table.columns) + 1}}}{{l}}{inert(title)} \\")
    lines += [" & ".join(["", *table.columns]) + r" \\", r"\midrule"]
    lines += [
        " & ".join([inert(label), *map(cell, cells)]) + r" \\"
        for label, cells in table.iterrows()
        if any(cells)
    ]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{center}", ""])
