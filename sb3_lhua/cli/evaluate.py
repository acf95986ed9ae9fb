"""``lhua evaluate``."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import gymnasium as gym
import typer
from typer import Option

from dialog_gym.common.files import atomic_write
from dialog_gym.dialogs.transcript import printable
from dialog_gym.evaluation import Evaluation, Evaluator, Outcome
from sb3_lhua.cli import options
from sb3_lhua.saving.locating import find_model

if TYPE_CHECKING:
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
    user: options.UserName = None,
    env_option: options.EnvOptions = None,
) -> None:
    """Test a model, by default as its training tested it, and say why dialogs fail."""
    from sb3_lhua.algorithms.with_env import load_with_env
    from sb3_lhua.experiments import greedy
    from sb3_lhua.experiments.recipes import recipe_beside

    if transcripts and transcripts.exists():
        raise ValueError(f"{transcripts} exists: name a new file for the transcripts")
    kwargs = options.env_kwargs(domain, noise, env_option, user)
    if env is None and (recipe := recipe_beside(find_model(model))):
        env, kwargs = recipe.eval_env, recipe.eval_env_kwargs | kwargs
    agent, test_env = load_with_env(model, env, **kwargs)
    outcomes = Evaluator(test_env).play(greedy(agent, agent.settings.use_masks), dialogs, seed)
    evaluation = Evaluation.of(_written(outcomes, transcripts) if transcripts else outcomes)
    print_figures(agent, test_env, evaluation)
    if transcripts:
        typer.echo(f"\nTranscripts: {transcripts}")


def print_figures(model: "DialogDQN", env: gym.Env, evaluation: Evaluation) -> None:
    """Print an evaluation, under a heading that names the model and the test's conditions."""
    from sb3_lhua.experiments.contenders import qualified
    from sb3_lhua.experiments.envs import in_words

    assert env.spec is not None
    name = qualified(type(model).__name__, model.settings.use_masks, dict(model.settings))
    heading = (
        f"{name} after {model.real_dialogs} real dialogs, "
        f"over {evaluation.dialogs} test dialogs of {in_words(env.spec.id, env.spec.kwargs)}"
    )
    typer.echo(printable(heading))
    typer.echo(f"  {'success rate':22}{evaluation.success:8.3f}")
    typer.echo(f"  {'mean return':22}{evaluation.mean_return:8.1f}")
    typer.echo(f"  {'mean turns':22}{evaluation.mean_turns:8.1f}")
    typer.echo(f"  {'with a useless action':22}{evaluation.useless_share:8.3f}")
    if evaluation.failures:
        typer.echo(f"Why {evaluation.failures.total()} failed")
    for cause, count in evaluation.failures.most_common():
        typer.echo(f"  {cause:22}{count:8}")


def _written(outcomes: Iterable[Outcome], path: Path) -> Iterator[Outcome]:
    with atomic_write(path) as file:
        for number, outcome in enumerate(outcomes, 1):
            cause = f": {outcome.failure}" if outcome.failure else ""
            file.write(f"dialog {number}\n{outcome.transcript}{cause}\n\n".encode())
            yield outcome
