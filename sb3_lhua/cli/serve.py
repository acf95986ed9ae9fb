"""``lhua serve``: a web page on which people book with a policy, teach it and rate it."""

import hashlib
import signal
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import gymnasium as gym
import typer
from typer import Option

from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli.options import DomainFile, EnvId, EnvOptions, env_kwargs
from sb3_lhua.saving.env_spec import TableChangedWarning
from sb3_lhua.saving.locating import find_model

if TYPE_CHECKING:
    from sb3_lhua.algorithms import DialogDQN
    from sb3_lhua.assistant.web.desk import Desk, Limits
    from sb3_lhua.assistant.web.results import Estimate, Results

COMPARISON_LOG = Path("comparison.dialogs.jsonl")
TEST_DIALOGS = 128
NETWORK = "Network"


def serve(
    models: Annotated[
        list[Path] | None,
        typer.Argument(
            help="A saved model, or a folder of lhua train. Give several to compare them.",
            show_default=False,
        ),
    ] = None,
    learn: Annotated[
        bool, Option("--learn", help="Teach the model, which is started if it doesn't exist.")
    ] = False,
    log: Annotated[
        Path | None,
        Option(help=f"The log of dialogs: by default beside the model, or {COMPARISON_LOG}."),
    ] = None,
    report: Annotated[
        Path | None,
        Option(metavar="LOG", help="Print each model's figures from a log, and serve nothing."),
    ] = None,
    host: Annotated[
        str,
        Option(
            help="The address to listen on. 0.0.0.0 lets other machines in, with a token.",
            rich_help_panel=NETWORK,
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, help="0 takes any free port.", rich_help_panel=NETWORK)
    ] = 8000,
    token: Annotated[
        str | None,
        Option(
            envvar="LHUA_TOKEN",
            help="The secret in the visitors' link, so that the link outlasts a restart.",
            rich_help_panel=NETWORK,
        ),
    ] = None,
    max_conversations: Annotated[
        int, Option(min=1, help="The most conversations at once.", rich_help_panel=NETWORK)
    ] = 1000,
    idle_minutes: Annotated[
        int, Option(min=1, help="How long an idle conversation is kept.", rich_help_panel=NETWORK)
    ] = 30,
    env_id: EnvId = None,
    domain: DomainFile = None,
    env_option: EnvOptions = None,
) -> None:
    """Serve a web page on which people book with a policy, teach it, or compare several."""
    if report:
        if models or learn:
            raise ValueError("--report takes a log, and no model")
        return _report(report)
    if not models:
        raise ValueError("Name a model to serve, or a log to --report on")
    if learn and len(models) > 1:
        raise ValueError("--learn takes one model: a model that changes can't be compared fairly")
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise ValueError(
            "lhua serve needs the extra 'serve'. "
            'In the folder of sb3-lhua, run: pip install ".[serve]"'
        )
    from sb3_lhua.assistant.teaching.background import BackgroundTeacher
    from sb3_lhua.assistant.teaching.teacher import Course
    from sb3_lhua.assistant.web import server
    from sb3_lhua.assistant.web.access import Access
    from sb3_lhua.assistant.web.app import create_app
    from sb3_lhua.assistant.web.desk import Limits

    files = [find_model(model) for model in models]
    kwargs = env_kwargs(domain, None, env_option)
    limits = Limits(conversations=max_conversations, idle_seconds=60 * idle_minutes)
    with ExitStack() as stack:
        # A service manager stops a server with SIGTERM, which should end it as Ctrl-C does.
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, usual)
        listener = stack.enter_context(server.listen(host, port))
        address, port = listener.getsockname()[:2]
        access = Access.for_address(address, token)
        teacher = None
        if learn:
            if not files[0].exists():
                _say(f"{files[0]} doesn't exist yet, so this starts a new model.")
            course = Course(files[0], log, env_id, kwargs)
            teacher = stack.enter_context(BackgroundTeacher(course, simulated_success))
            # If the table has changed, the teacher has said so already.
            warnings.simplefilter("ignore", TableChangedWarning)
        desk = _open_desk(files, log, limits, env_id, kwargs)
        if teacher:
            (assistant,) = desk.assistants.values()
            teacher.start(on_policy=partial(setattr, assistant, "model"))
            desk.learn = teacher.submit
        for_visitors, for_owner = server.links(address, port, access)
        _say(f"For visitors:  {for_visitors}", f"For you only:  {for_owner}")
        _say(f"Dialogs go to {desk.log}. Ctrl-C stops the server.")
        with suppress(KeyboardInterrupt):
            server.run(create_app(desk, access, teacher), listener)
        if teacher and teacher.waiting:
            _say("Giving the model a few seconds to learn from the last dialogs...")
    if teacher and (unlearned := teacher.waiting + teacher.postponed):
        _say(f"{unlearned} logged dialog(s) will be learned when you next use --learn.")
    _print_results(desk.results)


def simulated_success(model: "DialogDQN", env: gym.Env) -> float:
    """Return a model's success rate with the simulated user, on the same dialogs every time."""
    from sb3_lhua.experiments import Evaluator, greedy

    return Evaluator(env).evaluate(greedy(model, model.settings.use_masks), TEST_DIALOGS).success


def _open_desk(
    files: Sequence[Path],
    log: Path | None,
    limits: "Limits",
    env_id: str | None,
    kwargs: Mapping[str, Any],
) -> "Desk":
    from sb3_lhua.algorithms.with_env import load_with_env
    from sb3_lhua.assistant import Assistant
    from sb3_lhua.assistant.teaching.records import default_log, model_names
    from sb3_lhua.assistant.web.desk import Desk

    assistants, versions = {}, {}
    for name, file in zip(model_names(files), files, strict=True):
        model, env = load_with_env(file, env_id, **kwargs)
        assistants[name] = Assistant(model, env.get_wrapper_attr("task"))
        versions[name] = hashlib.sha256(file.read_bytes()).hexdigest()[:8]
    if len(files) == 1:
        return Desk(assistants, log or default_log(files[0]), limits)
    # A model that is trained further between two comparisons must not be pooled with itself.
    return Desk(assistants, log or COMPARISON_LOG, limits, versions)


def _report(log: Path) -> None:
    from dialog_gym.logs import read_entries
    from sb3_lhua.assistant.web.results import Results

    if not (entries := read_entries(log)):
        raise ValueError(f"{log} holds no dialog")
    _print_results(Results(entries))


def _print_results(results: "Results") -> None:
    import pandas as pd

    from sb3_lhua.cli.tables import print_table

    rows = {
        figures.model: {
            "dialogs": str(figures.dialogs),
            "success": _with_interval(figures.success, 2),
            "rated": str(figures.rating.n if figures.rating else 0),
            "rating": _with_interval(figures.rating, 1),
            "turns": _with_interval(figures.turns, 1),
            "left": str(figures.left),
        }
        for figures in results.by_model()
    }
    if rows:
        print_table(pd.DataFrame.from_dict(rows, orient="index"))
        _say("", "Mean [95% interval]. Conversations that were left part-way are in no mean.")


def _with_interval(estimate: "Estimate | None", decimals: int) -> str:
    if estimate is None:
        return "-"
    mean, low, high = (f"{value or 0:.{decimals}f}" for value in estimate[:3])
    return mean if estimate.low is None else f"{mean} [{low}, {high}]"


def _say(*lines: str) -> None:
    typer.echo("\n".join(map(printable, lines)))
