"""Finished dialogs in a JSON Lines file."""

import json
import os
from pathlib import Path
from typing import Any

from dialog_gym.acts import Act
from dialog_gym.goals import Goal
from dialog_gym.transcript import Transcript, Turn

LOG_FORMAT = 1


def append_dialog(path: str | os.PathLike[str], transcript: Transcript) -> None:
    """Add a dialog to a log, and return once it is on the disk."""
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
    with Path(path).open("a", encoding="utf-8") as log:
        log.write(json.dumps(record) + "\n")
        log.flush()
        os.fsync(log.fileno())


def read_dialogs(path: str | os.PathLike[str]) -> list[Transcript]:
    """The dialogs of a log, in order."""
    lines = Path(path).read_text("utf-8-sig").split("\n")
    return [_transcript(json.loads(line)) for line in lines if line.strip()]


def _transcript(record: dict[str, Any]) -> Transcript:
    turns = [
        Turn(turn["action"], _act(turn["agent"]), turn["user"] and _act(turn["user"]))
        for turn in record["turns"]
    ]
    return Transcript(Goal(**record["goal"]), _act(record["opening"]), turns, record["success"])


def _act(record: dict[str, Any]) -> Act:
    return Act(
        record["intent"], record["informs"], tuple(record["requests"]), tuple(record["options"])
    )
