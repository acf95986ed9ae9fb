"""Finished dialogs in a JSON Lines file, one dialog a line."""

import json
import os
import re
import warnings
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from dialog_gym.acts import INTENTS, Act
from dialog_gym.dialogs.transcript import Transcript, Turn
from dialog_gym.goals import Goal

LOG_FORMAT = 1
# Over 50,000 dialogs.
MAX_LOG_BYTES = 256 * 2**20
LINE_START = '{"format": '
LINE_END = re.compile(r'"success": (true|false)}')


class _Act(BaseModel, strict=True):
    intent: Literal[INTENTS]  # type: ignore[valid-type]
    informs: dict[str, str] = {}
    requests: list[str] = []
    options: list[str] = []

    def act(self) -> Act:
        return Act(self.intent, self.informs, tuple(self.requests), tuple(self.options))


class _Turn(BaseModel, strict=True):
    action: str
    agent: _Act
    user: _Act | None


class _Goal(BaseModel, strict=True):
    constraints: dict[str, str]
    requests: list[str] = []


class _Dialog(BaseModel, strict=True):
    format: Literal[1]
    goal: _Goal
    opening: _Act
    turns: list[_Turn]
    success: bool


def append_dialog(path: str | os.PathLike[str], transcript: Transcript) -> None:
    """Add a finished dialog to a log, and return once it is on the disk."""
    if transcript.success is None:
        raise ValueError("Only a finished dialog can be logged")
    record = {
        "format": LOG_FORMAT,
        "goal": vars(transcript.goal),
        "opening": transcript.opening._asdict(),
        "turns": [
            {"action": action, "agent": agent._asdict(), "user": user and user._asdict()}
            for action, agent, user in transcript.turns
        ],
        "success": transcript.success,
    }
    line = json.dumps(record).encode() + b"\n"
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("a+b") as log:
        # A line that a crash cut off must not swallow this one.
        log.seek(max(0, log.tell() - 1))
        log.write(line if log.read(1) in (b"", b"\n") else b"\n" + line)
        log.flush()
        os.fsync(log.fileno())


def read_dialogs(path: str | os.PathLike[str]) -> list[Transcript]:
    """The dialogs of a log, in order. A line cut off by a crash is skipped, with a warning."""
    if Path(path).stat().st_size > MAX_LOG_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_LOG_BYTES // 2**20} MB for a log")
    dialogs = []
    with Path(path).open("rb") as log:
        for number, raw_line in enumerate(log, 1):
            place = f"{path}, line {number}"
            try:
                line = raw_line.decode("utf-8-sig").strip()
                if line and _is_cut_off(line):
                    warnings.warn(f"{place} was cut off, and is skipped", stacklevel=2)
                elif line:
                    dialogs.append(_transcript(json.loads(line)))
            except ValidationError as error:
                problem = error.errors()[0]
                where = ".".join(map(str, problem["loc"]))
                raise ValueError(f"{place}: {where}: {problem['msg']}") from None
            except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
                raise ValueError(f"{place} is not a line of JSON in UTF-8 ({error})") from None
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None
    return dialogs


def _is_cut_off(line: str) -> bool:
    """Whether a line begins as ours do, and stops before its JSON is whole."""
    if LINE_END.search(line) or not LINE_START.startswith(line[: len(LINE_START)]):
        return False
    try:
        json.loads(line)
    except json.JSONDecodeError:
        return True
    return False


def _transcript(record: Any) -> Transcript:
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise ValueError("this is not a logged dialog, since it has no format version")
    if record["format"] > LOG_FORMAT:
        raise ValueError(
            f"the log has format {record['format']}, and this version reads up to {LOG_FORMAT}; "
            "upgrade sb3-lhua"
        )
    dialog = _Dialog.model_validate(record)
    turns = [Turn(t.action, t.agent.act(), t.user.act() if t.user else None) for t in dialog.turns]
    if [turn.user is None for turn in turns] != [False] * (len(turns) - 1) + [True]:
        raise ValueError("turns: the last turn, and no other, must have no reply from the user")
    goal = Goal(dialog.goal.constraints, dialog.goal.requests)
    return Transcript(goal, dialog.opening.act(), turns, dialog.success)
