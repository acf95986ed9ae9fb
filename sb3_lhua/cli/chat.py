"""``lhua chat``: book with a trained policy, or teach one."""

import contextlib
import hashlib
import itertools
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import gymnasium as gym
import typer

from dialog_gym import HumanUser, ReplaceUser, Transcript
from dialog_gym.dialogs.tracker import BookingStatus
from dialog_gym.envs.human import GoalDeclined, Person
from dialog_gym.logs import read_dialogs
from dialog_gym.text.console import note, show
from sb3_lhua.cli.models import load_with_env
from sb3_lhua.cli.options import DomainFile, EnvId, EnvOptions, env_kwargs

if TYPE_CHECKING:
    from sb3_lhua.algorithms import DialogDQN

# The model's attribute that lists the logged dialogs it has learned from. It is saved in the
# model's own file, so no crash can set the two at odds.
TAUGHT = "taught_dialogs"


def chat(
    model: Annotated[Path, typer.Argument(help="A saved model, or a folder of `lhua train`.")],
    learn: Annotated[
        bool,
        typer.Option("--learn", help="Teach the model, which is started if it doesn't exist."),
    ] = False,
    dialogs: Annotated[
        int | None, typer.Option(min=1, help="With --learn: stop after this many dialogs.")
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(help="With --learn: the log of dialogs. By default, beside the model."),
    ] = None,
    env_id: EnvId = None,
    domain: DomainFile = None,
    env_option: EnvOptions = None,
) -> None:
    """Book with a trained policy in your own words, or teach it by being its user."""
    from sb3_lhua.algorithms import LHUA
    from sb3_lhua.experiments.envs import default_id, make_env
    from sb3_lhua.experiments.storage import MODEL_FILE

    if not learn and (dialogs or log):
        raise ValueError("--dialogs and --log go with --learn")
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (gives input() arrow keys and history)

    file = model / MODEL_FILE if model.is_dir() else model
    zipped = Path(f"{file}.zip")
    if not file.exists() and (zipped.exists() or not file.suffix):
        file = zipped
    kwargs = env_kwargs(domain, None, env_option)
    if learn and not file.exists():
        env = make_env(env_id or default_id(kwargs), kwargs)
        agent: DialogDQN = LHUA("MlpPolicy", env)
        show(f"{file} doesn't exist yet, so this starts a new model.")
    else:
        agent, env = load_with_env(file, env_id, **kwargs)

    try:
        if learn:
            teach(agent, file, HumanUser(env, log or file.with_suffix(".dialogs.jsonl")), dialogs)
        else:
            book(agent, env)
    except (KeyboardInterrupt, EOFError, GoalDeclined):
        show("")
    if learn:
        show("Every finished dialog is kept. Run the same command to go on.")


def book(agent: "DialogDQN", env: gym.Env) -> None:
    """Let the person talk to the greedy policy until something is booked."""
    show("Type as you would talk. /help lists the commands, and /quit leaves.")
    env = ReplaceUser(env, Person(has_goal=False))
    while True:
        observation, _ = env.reset()
        dialog = env.get_wrapper_attr("dialog")
        while not dialog.is_over:
            masks = env.get_wrapper_attr("action_masks")() if agent.settings.use_masks else None
            action, _ = agent.predict(observation, deterministic=True, action_masks=masks)
            observation, *_ = env.step(int(action))
        if dialog.tracker.booking_status == BookingStatus.ACCEPTED:
            return
        note("(Nothing is booked. Here is a new dialog; /quit leaves.)")


def teach(agent: "DialogDQN", file: Path, env: HumanUser, dialogs: int | None) -> None:
    """Learn from the person, and save after each dialog.

    An interruption saves nothing: the log has the dialog, and the next run learns from it.
    """
    assert env.log is not None
    agent.set_env(env)
    taught: list[str] = vars(agent).setdefault(TAUGHT, [])

    def keep(transcripts: list[Transcript]) -> None:
        taught.extend(map(fingerprint, transcripts))
        agent.save(file, include=[TAUGHT])

    if missed := not_yet_taught(read_dialogs(env.log), taught):
        show(f"Learning from {len(missed)} logged dialog(s) that the model doesn't have yet...")
    agent.learn_from(missed)
    keep(missed)
    show(
        f"You are the user: pursue each goal in your own words. Dialogs go to {env.log}.",
        f"The model has had {agent.real_dialogs} real dialog(s). /help lists the commands.",
    )
    if agent.in_warm_start:
        count = agent.settings.warm_start_dialogs
        show(f"Until it has had {count}, a rule agent talks, with some random moves to learn from.")
    for _ in itertools.islice(itertools.count(), dialogs):
        agent.learn(total_dialogs=1, reset_num_timesteps=False)
        keep([env.get_wrapper_attr("last_transcript")()])
        note(f"(Saved {file}, with {agent.real_dialogs} real dialog(s).)")


def fingerprint(transcript: Transcript) -> str:
    content = [vars(transcript.goal), transcript.opening, transcript.turns, transcript.success]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def not_yet_taught(logged: list[Transcript], taught: list[str]) -> list[Transcript]:
    """The logged dialogs beyond those taught. Two dialogs may be alike, so they are counted."""
    left = Counter(taught)
    missed = []
    for transcript in logged:
        mark = fingerprint(transcript)
        left[mark] -= 1
        if left[mark] < 0:
            missed.append(transcript)
    return missed
