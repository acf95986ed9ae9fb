"""``lhua train``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dialog_gym import Domain, Transcript
from dialog_gym.dialogs.transcript import printable
from dialog_gym.text.speaker import Speaker
from sb3_lhua.cli import options
from sb3_lhua.cli.evaluate import TEST_DIALOGS, print_figures
from sb3_lhua.cli.signals import on_first_interrupt
from sb3_lhua.saving.locating import MODEL_FILE, anchored, find_model


def train(
    folder: Annotated[
        Path | None, typer.Argument(help="The run's folder: the same as --out.")
    ] = None,
    algorithm: Annotated[
        str | None,
        Option("--algorithm", "-a", help="LHUA (the default), a baseline, or module:Subclass."),
    ] = None,
    dialogs: Annotated[
        int | None, Option(min=1, help="Real dialogs in all, the warm start included.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, metavar="N", help="(0)")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the algorithm.")
    ] = None,
    paper: Annotated[bool, Option("--paper", help="Start from the paper's settings.")] = False,
    start_from: Annotated[
        Path | None, Option(metavar="MODEL", help="A model or a run whose networks to start from.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run's folder; by default a new one under runs/.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the folder's run, or else the latest.")
    ] = False,
    env: options.EnvId = None,
    domain: options.DomainFile = None,
    noise: options.Noise = None,
    user: options.UserName = None,
    env_option: options.EnvOptions = None,
    eval_env: options.EvalEnvId = None,
    eval_user: options.EvalUserName = None,
    eval_option: options.EvalOptions = None,
) -> None:
    """Train a policy: by default, LHUA on MovieBooking-v0. Ctrl-C saves it and stops."""
    from sb3_lhua.experiments import Evaluation, greedy
    from sb3_lhua.experiments.recipes import Recipe
    from sb3_lhua.experiments.training import PICTURE_FILE, Training

    if folder and (out or not resume):
        raise ValueError(f"To go on with {folder}, give it with --resume and without --out")
    chosen = options.parse_pairs(settings)
    if source := start_from or chosen.get("start_from"):
        chosen["start_from"] = str(find_model(str(source)))
    flags = {
        "algorithm": algorithm,
        "env": env,
        "env_kwargs": options.env_kwargs(domain, noise, env_option, user) or None,
        "eval_env": eval_env,
        "eval_env_kwargs": options.env_kwargs(None, None, eval_option, eval_user) or None,
        "settings": chosen or None,
        "paper": paper or None,
        "seed": seed,
        "dialogs": dialogs,
    }
    given = anchored({name: flag for name, flag in flags.items() if flag is not None}, Path.cwd())
    opened = (
        Training.resume(given, folder or out) if resume else Training.begin(Recipe(**given), out)
    )
    with opened as training, on_first_interrupt(training.request_stop):
        training.run()

    model, recipe, folder = training.model, training.recipe, training.folder
    if model.real_dialogs < recipe.dialogs:
        typer.echo(f"Stopped and saved at {model.real_dialogs} of {recipe.dialogs} real dialogs.")
        typer.echo(f"Go on with: lhua train --resume {options.quoted(folder)}")
        raise typer.Exit(130)
    policy = greedy(model, model.settings.use_masks)
    outcomes = list(training.curve.evaluator.play(policy, TEST_DIALOGS))
    typer.echo(f"\nA sample dialog\n{as_text(outcomes[0].transcript, model.task.domain)}\n")
    print_figures(model, training.curve.evaluator.env, Evaluation.of(outcomes))
    typer.echo(f"\nModel: {folder / MODEL_FILE}\nLearning curve: {folder / PICTURE_FILE}")


def as_text(transcript: Transcript, domain: Domain) -> str:
    speaker = Speaker(domain)
    lines = [f"goal:  {transcript.goal}", f"user:  {speaker.user(transcript.opening)}"]
    for _, agent, user in transcript.turns:
        lines.append(f"agent: {speaker.agent(agent)}")
        if user is not None:
            lines.append(f"user:  {speaker.user(user)}")
    lines.append("success" if transcript.success else "failure")
    return "\n".join(map(printable, lines))
