"""``lhua compare``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli import options
from sb3_lhua.cli.options import parse_list, parse_pairs, split_pairs
from sb3_lhua.cli.signals import on_first_interrupt
from sb3_lhua.cli.tables import print_summary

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
            help="A name such as LHUA, DDQ, PPO, rule, Script or best-script, "
            "or module:Class or module:function.",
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
        bool, flag("--paper", help="Give our own algorithms the paper's settings.", panel=RUN)
    ] = False,
    dialogs: Annotated[
        int | None, flag(help="Real dialogs a run, warm start included. (350)", panel=RUN)
    ] = None,
    seeds: Annotated[
        str | None, flag(metavar="N|A,B", help="How many, or which. (10)", panel=RUN)
    ] = None,
    env: options.EnvId = None,
    domain: options.DomainFile = None,
    noise: options.Noise = None,
    user: options.UserName = None,
    env_option: options.EnvOptions = None,
    eval_env: options.EvalEnvId = None,
    eval_user: options.EvalUserName = None,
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
    baseline: Annotated[
        str | None,
        flag(metavar="LABEL", help="Report paired differences from this entry.", panel=MEASURE),
    ] = None,
    tensorboard_log: Annotated[
        Path | None, flag(metavar="FOLDER", help="Log every run for TensorBoard.", panel=MEASURE)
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
    wait: Annotated[
        float | None,
        flag(metavar="SECONDS", help="How long to wait for a Dask worker. (20)", panel=WHERE),
    ] = None,
) -> None:
    """Compare algorithms over seeds and settings. Run it again to go on where it stopped."""
    from sb3_lhua import experiments
    from sb3_lhua.experiments.parallel import WAIT_SECONDS

    data: dict[str, Any] = {}
    if config is None:
        data["entries"] = _entries(algorithm or DEFAULT_ALGORITHMS, settings, grid, paper)
    elif algorithm or settings or grid or paper:
        raise ValueError(f"--algorithm, --set, --grid and --paper can't change {config}'s entries")
    else:
        data = experiments.Comparison.read(config).model_dump(exclude_unset=True)
    if eval_every is not None or eval_at is not None:
        data |= {"eval_every": eval_every, "eval_at": eval_at and parse_list(eval_at)}
    env_kwargs = options.env_kwargs(domain, noise, env_option, user)
    eval_env_kwargs = options.env_kwargs(None, None, eval_option, eval_user)
    flags = {
        "env": env,
        "env_kwargs": data.get("env_kwargs", {}) | env_kwargs,
        "eval_env": eval_env,
        "eval_env_kwargs": data.get("eval_env_kwargs", {}) | eval_env_kwargs,
        "dialogs": dialogs,
        "seeds": seeds and (seeds if seeds.isdecimal() else parse_list(seeds)),
        "eval_dialogs": eval_dialogs,
        "threshold": threshold,
        "report_at": report_at and parse_list(report_at),
        "lowest_from": lowest_from,
        "baseline": baseline,
        "tensorboard_log": tensorboard_log,
        "reuse": [*data.get("reuse", []), *(reuse or [])],
    }
    data |= {key: value for key, value in flags.items() if value is not None}
    for folder in reuse or ():
        if not folder.is_dir():
            raise ValueError(f"There is no folder {folder} to reuse runs from")
    comparison = experiments.Comparison.parse(data)
    try:
        with on_first_interrupt(_stop):
            seconds = WAIT_SECONDS if wait is None else wait
            results = experiments.compare(
                comparison, out, workers=workers, scheduler=scheduler, wait=seconds
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. The finished runs are kept: run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    _report(results)


def _stop() -> None:
    raise KeyboardInterrupt


def _entries(
    algorithms: list[str], settings: list[str] | None, grid: list[str] | None, paper: bool
) -> list[dict[str, Any]]:
    from sb3_lhua.experiments.catalogue import find_contender
    from sb3_lhua.experiments.fixed_policies import FixedPolicy
    from sb3_lhua.experiments.learners import DialogLearner

    chosen = [find_contender(str(name)) for names in algorithms for name in parse_list(names)]
    entries: dict[str, dict[str, Any]] = {
        it.name: {"algorithm": it.name, "settings": {}, "grid": {}}
        | ({"preset": "paper"} if paper and isinstance(it, DialogLearner) else {})
        for it in chosen
    }
    # A setting with no owner is for the algorithms that learn, if there are any.
    learners = [it.name for it in chosen if not isinstance(it, FixedPolicy)] or list(entries)
    lists = {key: parse_list(values) for key, values in split_pairs(grid).items()}
    for field, values in {"settings": parse_pairs(settings), "grid": lists}.items():
        # The general settings go first, so that an algorithm's own replace them.
        for key in sorted(values, key=lambda key: "." in key):
            owner, _, name = key.rpartition(".")
            for target in [find_contender(owner).name] if owner else learners:
                if target not in entries:
                    raise ValueError(f"{key} is for {target}, which is not among the algorithms")
                entries[target][field][name] = values[key]
    return list(entries.values())


def _report(results: "Results") -> None:
    if not results.points.empty:
        print_summary(results.summary(), results.remarks)
        typer.echo(f"The tables are in {results.folder}, as CSV, Markdown and LaTeX.")
        typer.echo(f"Draw the curves with: lhua plot {options.quoted(results.folder)}")
    for run, cause, file in results.failures:
        typer.echo(printable(f"Failed: {run}: {cause} (see {file})"), err=True)
    if results.failures:
        raise typer.Exit(1)
