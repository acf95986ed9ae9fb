"""``lhua summary``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sb3_lhua.cli.options import parse_list
from sb3_lhua.cli.tables import print_summary


def summary(
    folder: Annotated[Path, typer.Argument(help="An output folder of lhua compare.")],
    baseline: Annotated[
        str | None, Option(metavar="LABEL", help="Report paired differences from this entry.")
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="The success rate to reach.")
    ] = None,
    report_at: Annotated[
        str | None, Option(metavar="A,B", help="Budgets to report, among those evaluated.")
    ] = None,
    out: Annotated[Path | None, Option(help="A .tex, .md or .csv file to write it to.")] = None,
) -> None:
    """Sum up a comparison again, without running anything."""
    from sb3_lhua.experiments import Results
    from sb3_lhua.experiments.storage import write_text
    from sb3_lhua.experiments.tables import WRITERS

    if out and out.suffix.lower() not in WRITERS:
        raise ValueError(f"{out} must end in one of {', '.join(WRITERS)}")
    results = Results(folder)
    budgets = parse_list(report_at) if report_at else None
    changes = {"baseline": baseline, "threshold": threshold, "report_at": budgets}
    table = results.summary(**{key: value for key, value in changes.items() if value is not None})
    if results.unfinished:
        typer.echo(f"{folder} lacks {results.unfinished} of its runs.", err=True)
    print_summary(table, results.remarks)
    if out:
        write_text(out, WRITERS[out.suffix.lower()](table))
        typer.echo(f"Wrote {out}")
