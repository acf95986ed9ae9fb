"""``lhua compare``."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli import options
from sb3_lhua.cli.options import parse_list, parse_pairs, split_pairs
from sb3_lhua.cli.tables import print_table

if TYPE_CHECKING:
    from sb3_lhua.experiments import Results

DEFAULT_ALGORITHMS = ["LHUA", "DDQ", "DialogDQN", "rule"]


def flag(*names: str, help: str, panel: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


RUN, MEASURE, WHERE = "What to run", "What to measure", "Where to run"


def compare(
    config: Annotated[
        Path | None, typer.Argument(help="A TOML file. Flags override its top-level keys.")
    ] = None,
    algorithm: Annotated[
        list[str] | None,
        flag(
            "--algorithm",
            "-a",
            metavar="NAME,...",
            help="LHUA, LHU, SHER, DDQ, D3Q, DialogDQN, rule, DQN, DQN-tuned, PPO, A2C, QRDQN, "
            "MaskablePPO, or module:Class.",
            panel=RUN,
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        flag("--set", metavar="KEY=VALUE", help="k=5 for all, or DDQ.k=5 for one.", panel=RUN),
    ] = None,
    grid: Annotated[
        list[str] | None,
        flag(metavar="KEY=A,B", help="A curve for each value: k=6,8 or LHU.k=6,8.", panel=RUN),
    ] = None,
    paper: Annotated[
        bool, flag("--paper", help="Give our six algorithms the paper's settings.", panel=RUN)
    ] = False,
    dialogs: Annotated[
        int | None, flag(help="Real dialogs a run, warm start included. (350)", panel=RUN)
    ] = None,
    seeds: Annotated[
        str | None, flag(metavar="N|A,B", help="How many, or which. (5)", panel=RUN)
    ] = None,
    env: options.EnvId = None,
    domain: options.DomainFile = None,
    noise: options.Noise = None,
    env_option: options.EnvOptions = None,
    eval_option: options.EvalOptions = None,
    eval_every: Annotated[
        int | None, flag(help="Real dialogs between evaluations.", panel=MEASURE)
    ] = None,
    eval_at: Annotated[
        str | None, flag(metavar="A,B", help="Or the real dialogs to evaluate at.", panel=MEASURE)
    ] = None,
    eval_dialogs: Annotated[
        int | None, flag(help="Test dialogs a point. (128)", panel=MEASURE)
    ] = None,
    threshold: Annotated[
        float | None, flag(help="The success rate to reach. (0.75)", panel=MEASURE)
    ] = None,
    report_at: Annotated[
        str | None, flag(metavar="A,B", help="Budgets to report success at.", panel=MEASURE)
    ] = None,
    lowest_from: Annotated[
        int | None, flag(help="Report any seed's lowest success from here on.", panel=MEASURE)
    ] = None,
    out: Annotated[
        Path | None, flag(help="The output folder; by default under runs/.", panel=WHERE)
    ] = None,
    reuse: Annotated[
        list[Path] | None, flag(help="A folder to take identical runs from.", panel=WHERE)
    ] = None,
    workers: Annotated[
        int | None, flag("--workers", "-j", help="Processes. (one a core)", panel=WHERE)
    ] = None,
    scheduler: Annotated[
        str | None, flag(metavar="ADDRESS", help="Run on this Dask cluster.", panel=WHERE)
    ] = None,
) -> None:
    """Compare algorithms over seeds and settings. Run it again to go on where it stopped."""
    from sb3_lhua import experiments

    # As with `python -m`, a class in the current folder can be named by its import path.
    sys.path.append(str(Path.cwd()))
    data: dict[str, Any] = {}
    if config is None:
        data["entries"] = _entries(algorithm or DEFAULT_ALGORITHMS, settings, grid, paper)
    elif algorithm or settings or grid or paper:
        raise ValueError(f"--algorithm, --set, --grid and --paper can't change {config}'s entries")
    else:
        data = experiments.Comparison.read(config).model_dump(exclude_unset=True)
    if eval_every is not None or eval_at is not None:
        data |= {"eval_every": eval_every, "eval_at": eval_at and parse_list(eval_at)}
    flags = {
        "env": env,
        "env_kwargs": data.get("env_kwargs", {}) | options.env_kwargs(domain, noise, env_option),
        "eval_env_kwargs": data.get("eval_env_kwargs", {}) | parse_pairs(eval_option),
        "dialogs": dialogs,
        "seeds": seeds and (int(seeds) if seeds.isdecimal() else parse_list(seeds)),
        "eval_dialogs": eval_dialogs,
        "threshold": threshold,
        "report_at": report_at and parse_list(report_at),
        "lowest_from": lowest_from,
        "reuse": [*data.get("reuse", []), *(reuse or [])],
    }
    data |= {key: value for key, value in flags.items() if value is not None}
    for folder in reuse or ():
        if not folder.is_dir():
            raise ValueError(f"There is no folder {folder} to reuse runs from")
    comparison = experiments.Comparison.parse(data)
    try:
        results = experiments.compare(comparison, out, workers=workers, scheduler=scheduler)
    except KeyboardInterrupt:
        typer.echo("Stopped. The finished runs are kept: run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    _report(results)


def _entries(
    algorithms: list[str], settings: list[str] | None, grid: list[str] | None, paper: bool
) -> list[dict[str, Any]]:
    from sb3_lhua.experiments.learners import RULE, DialogLearner, find_learner

    learners = [find_learner(str(name)) for names in algorithms for name in parse_list(names)]
    entries: dict[str, dict[str, Any]] = {
        learner.name: {"algorithm": learner.name, "settings": {}, "grid": {}}
        | ({"preset": "paper"} if paper and isinstance(learner, DialogLearner) else {})
        for learner in learners
    }
    lists = {key: parse_list(values) for key, values in split_pairs(grid).items()}
    for field, values in {"settings": parse_pairs(settings), "grid": lists}.items():
        # The general ones first, so that an algorithm's own win.
        for key in sorted(values, key=lambda key: "." in key):
            owner, _, name = key.rpartition(".")
            for target in [find_learner(owner).name] if owner else entries.keys() - {RULE}:
                if target not in entries:
                    raise ValueError(f"{key} is for {target}, which is not among the algorithms")
                entries[target][field][name] = values[key]
    return list(entries.values())


def _report(results: "Results") -> None:
    from sb3_lhua.experiments.summary import LEGEND, widen

    if not results.points.empty:
        print_table(widen(results.summary()))
        typer.echo(f"\n{LEGEND}. The tables are in {results.folder}.")
        typer.echo(f"Draw the curves with: lhua plot {shlex.quote(str(results.folder))}")
    for run, cause, file in results.failures:
        typer.echo(printable(f"Failed: {run}: {cause} (see {file})"), err=True)
    if results.failures:
        raise typer.Exit(1)
