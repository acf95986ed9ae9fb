"""``lhua evaluate``."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from dialog_gym.common.files import atomic_write
from dialog_gym.dialogs.transcript import printable
from sb3_lhua.cli import options
from sb3_lhua.cli.models import load_with_env

if TYPE_CHECKING:
    from dialog_gym.evaluation import Evaluation, Outcome
    from sb3_lhua.algorithms import DialogDQN

TEST_DIALOGS = 1024


def evaluate(
    model: Annotated[Path, typer.Argument(help="A saved model, or a folder of lhua train.")],
    dialogs: Annotated[int, Option(min=1, help="Test dialogs.")] = TEST_DIALOGS,
    seed: Annotated[int, Option(min=0, help="The seed of the test dialogs.")] = 0,
    transcripts: Annotated[
        Path | None, Option(help="A new text file to write the dialogs to.")
    ] = None,
    env: options.EnvId = None,
    domain: options.DomainFile = None,
    noise: options.Noise = None,
    env_option: options.EnvOptions = None,
) -> None:
    """Test a model, by default on the environment it was trained on, and say why dialogs fail."""
    from sb3_lhua.experiments import Evaluation, Evaluator, greedy

    if transcripts and transcripts.exists():
        raise ValueError(f"{transcripts} exists: name a new file for the transcripts")
    agent, test_env = load_with_env(model, env, **options.env_kwargs(domain, noise, env_option))
    outcomes = Evaluator(test_env).play(greedy(agent, agent.settings.use_masks), dialogs, seed)
    evaluation = Evaluation.of(_written(outcomes, transcripts) if transcripts else outcomes)
    print_figures(agent, test_env.spec.id if test_env.spec else str(test_env), evaluation)
    if transcripts:
        typer.echo(f"\nTranscripts: {transcripts}")


def print_figures(model: "DialogDQN", env_id: str, evaluation: "Evaluation") -> None:
    masked = " (masked)" if model.settings.use_masks else ""
    heading = (
        f"{type(model).__name__}{masked} after {model.real_dialogs} real dialogs, "
        f"over {evaluation.dialogs} test dialogs of {env_id}"
    )
    typer.echo(printable(heading))
    typer.echo(f"  {'success rate':22}{evaluation.success:8.3f}")
    typer.echo(f"  {'mean return':22}{evaluation.mean_return:8.1f}")
    typer.echo(f"  {'mean turns':22}{evaluation.mean_turns:8.1f}")
    if evaluation.failures:
        typer.echo(f"Why {evaluation.failures.total()} failed")
    for cause, count in evaluation.failures.most_common():
        typer.echo(f"  {cause:22}{count:8}")


def _written(outcomes: "Iterable[Outcome]", path: Path) -> "Iterator[Outcome]":
    with atomic_write(path) as file:
        for number, outcome in enumerate(outcomes, 1):
            cause = f": {outcome.failure}" if outcome.failure else ""
            file.write(f"dialog {number}\n{outcome.transcript}{cause}\n\n".encode())
            yield outcome
