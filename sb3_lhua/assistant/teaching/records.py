"""What is logged of a conversation, where it is logged, and which logged dialogs a model lacks."""

import hashlib
import json
import os
import uuid
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from dialog_gym.acts import Act
from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from dialog_gym.logs import LogEntry
from sb3_lhua.saving.locating import MODEL_FILE

if TYPE_CHECKING:
    from sb3_lhua.assistant.conversation import Conversation

LOG_SUFFIX = ".dialogs.jsonl"


def finished_entry(conversation: "Conversation", goal: Goal | None, model: str) -> LogEntry:
    """Return the log's entry for a conversation that has ended, or that the person gave up.

    Until the person gives a verdict, it is a success if they booked something that meets their
    goal card.
    """
    booking = conversation.booking
    success = booking is not None and not (goal and goal.missed_by(booking))
    return replace(
        unfinished_entry(conversation, goal, model),
        transcript=conversation.transcript(success),
        success=success,
        booking=booking,
    )


def unfinished_entry(conversation: "Conversation", goal: Goal | None, model: str) -> LogEntry:
    """Return the log's entry for a conversation that the person left. It teaches nothing."""
    return LogEntry(
        id=uuid.uuid4().hex[:16],
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        model=model,
        goal=goal,
        words=list(conversation.words),
    )


def with_verdict(entry: LogEntry, conversation: "Conversation", success: bool) -> LogEntry:
    """Return a finished conversation's entry with the person's own verdict."""
    if success and entry.booking is None:
        raise ValueError("Nothing was booked, so the dialog can't count as a success")
    return replace(entry, transcript=conversation.transcript(success), success=success)


def model_names(files: Sequence[Path]) -> list[str]:
    """Return the shortest names that tell models apart, such as a run's folder."""
    paths = [file.resolve().parent if file.name == MODEL_FILE else file.resolve() for file in files]
    if len(set(paths)) < len(paths):
        raise ValueError("The same model is named twice")
    names = [path.name.removesuffix(".zip") for path in paths]
    if len(set(names)) == len(names):
        return names
    root = os.path.commonpath([path.parent for path in paths])
    return [path.relative_to(root).as_posix() for path in paths]


def default_log(model_file: Path) -> Path:
    """Return the log that lies beside a model: ``bot.dialogs.jsonl`` for ``bot.zip``."""
    name = model_file.name.removesuffix(".zip")
    if name == model_file.name and (zipped := Path(f"{model_file}.zip")).exists():
        raise ValueError(f"{model_file} and {zipped} would share a log: name one with --log")
    return model_file.with_name(name + LOG_SUFFIX)


def models_sharing(old_log: Path) -> list[Path]:
    """Return the models whose dialogs went to this log while logs were named without a suffix."""
    return [
        file
        for file in old_log.parent.iterdir()
        if file.stem + LOG_SUFFIX == old_log.name and zipfile.is_zipfile(file)
    ]


def fingerprint(transcript: Transcript) -> str:
    """Return a short hash of a dialog. Saved models hold these, so the recipe must not change."""

    def plain(act: Act | None) -> list[object] | None:
        return act and [act.intent, dict(act.informs), act.requests, act.options]

    content = [
        transcript.goal and transcript.goal.as_dict(),
        plain(transcript.opening),
        [[action, plain(agent), plain(user)] for action, agent, user in transcript.turns],
        transcript.success,
    ]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def split_by_taught(
    logged: Iterable[Transcript], taught: Sequence[str]
) -> tuple[list[Transcript], list[Transcript]]:
    """Return the logged dialogs that have been taught, and those that have not.

    Two dialogs may be exactly alike, so each fingerprint stands for one dialog only.
    """
    left = Counter(taught)
    known: list[Transcript] = []
    missed: list[Transcript] = []
    for transcript in logged:
        mark = fingerprint(transcript)
        left[mark] -= 1
        (missed if left[mark] < 0 else known).append(transcript)
    return known, missed
