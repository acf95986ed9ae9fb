"""``lhua train``."""

import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from dialog_gym import Domain, Transcript
from dialog_gym.dialogs.transcript import printable
from dialog_gym.text.speaker import Speaker
from sb3_lhua.cli import options
from sb3_lhua.cli.evaluate import TEST_DIALOGS, print_figures


def train(
    folder: Annotated[
        Path | None, typer.Argument(help="The run's folder: the same as --out.")
    ] = None,
    algorithm: Annotated[
        str | None,
        Option("--algorithm", "-a", help="LHUA (the default), LHU, SHER, DDQ, D3Q or DialogDQN."),
    ] = None,
    dialogs: Annotated[
        int | None, Option(min=1, help="Real dialogs in all, the warm start included.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, metavar="N", help="(0)")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the algorithm.")
    ] = None,
    paper: Annotated[bool, Option("--paper", help="Start from the paper's settings.")] = False,
    out: Annotated[
        Path | None, Option(help="The run's folder; by default a new one under runs/.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the folder's run, or else the latest.")
    ] = False,
    env: options.EnvId = None,
    domain: options.DomainFile = None,
    noise: options.Noise = None,
    env_option: options.EnvOptions = None,
    eval_option: options.EvalOptions = None,
) -> None:
    """Train a policy: by default, LHUA on MovieBooking-v0. Ctrl-C saves it and stops."""
    from sb3_lhua.experiments import Evaluation, greedy
    from sb3_lhua.experiments.envs import anchored
    from sb3_lhua.experiments.storage import MODEL_FILE
    from sb3_lhua.experiments.training import PICTURE_FILE, Recipe, Training

    if folder and (out or not resume):
        raise ValueError(f"To go on with {folder}, give it with --resume and without --out")
    flags = {
        "algorithm": algorithm,
        "env": env,
        "env_kwargs": options.env_kwargs(domain, noise, env_option) or None,
        "eval_env_kwargs": options.parse_pairs(eval_option) or None,
        "settings": options.parse_pairs(settings) or None,
        "paper": paper or None,
        "seed": seed,
        "dialogs": dialogs,
    }
    given = anchored({name: flag for name, flag in flags.items() if flag is not None}, Path.cwd())
    training = (
        Training.resume(given, folder or out) if resume else Training.begin(Recipe(**given), out)
    )
    with on_first_interrupt(training.request_stop):
        training.run()

    model, recipe, folder = training.model, training.recipe, training.folder
    if model.real_dialogs < recipe.dialogs:
        typer.echo(f"Stopped and saved at {model.real_dialogs} of {recipe.dialogs} real dialogs.")
        typer.echo(f"Go on with: lhua train --resume {shlex.quote(str(folder))}")
        raise typer.Exit(130)
    policy = greedy(model, model.settings.use_masks)
    outcomes = list(training.curve.evaluator.play(policy, TEST_DIALOGS))
    typer.echo(f"\nA sample dialog\n{in_words(outcomes[0].transcript, model.task.domain)}\n")
    print_figures(model, recipe.env, Evaluation.of(outcomes))
    typer.echo(f"\nModel: {folder / MODEL_FILE}\nLearning curve: {folder / PICTURE_FILE}")


def in_words(transcript: Transcript, domain: Domain) -> str:
    speaker = Speaker(domain)
    lines = [f"goal:  {transcript.goal}", f"user:  {speaker.user(transcript.opening)}"]
    for _, agent, user in transcript.turns:
        lines.append(f"agent: {speaker.agent(agent)}")
        if user is not None:
            lines.append(f"user:  {speaker.user(user)}")
    lines.append("success" if transcript.success else "failure")
    return "\n".join(map(printable, lines))


@contextmanager
def on_first_interrupt(request_stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, or a job scheduler's SIGTERM, asks for a tidy stop. A second one stops at once."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def handle(*_: Any) -> None:
        restore()
        request_stop()

    for number in before:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
