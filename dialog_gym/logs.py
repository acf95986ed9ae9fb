"""Dialogs in a JSON Lines file, one dialog a line.

Format 1 holds a goal, the acts and the verdict. Format 2 makes the goal optional, and adds what
a conversation with a person leaves besides, such as the words typed and a rating.
"""

import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from filelock import FileLock
from pydantic import BaseModel, Field

from dialog_gym.acts import INTENTS, Act
from dialog_gym.common.formats import check_format, validated
from dialog_gym.dialogs.transcript import Transcript, Turn
from dialog_gym.goals import Goal

LOG_FORMAT = 2
# This is over 50,000 dialogs.
MAX_LOG_BYTES = 256 * 2**20
MAX_RATING = 5
LINE_START = '{"format": '
LINE_END = re.compile(r'"success": (true|false|null)[,\s]*}')


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """All that a log holds about one dialog.

    :param transcript: The acts, or ``None`` if the dialog has none that a policy can learn from
    :param success: Whether the person got what they wanted, or ``None`` if they left part-way.
        If there is a transcript, this is taken from it.
    :param goal: The person's goal card, if they had one. If there is a transcript, this is taken
        from it.
    :param words: What was said, as pairs of a speaker (``"user"`` or ``"agent"``) and a text
    :param booking: The row that was booked
    :param rating: The person's rating, from 1 (worst) to 5 (best)
    :param comment: Any remark that came with the rating
    :param model: The name of the model that held the dialog
    :param version: Tells apart models that have had the same name
    :param time: When the dialog ended, in ISO 8601
    :param id: A name for the dialog. An entry replaces any earlier one with the same id, so a
        dialog can be logged when it ends and again when it is rated.
    """

    transcript: Transcript | None = None
    success: bool | None = None
    goal: Goal | None = None
    words: Sequence[tuple[str, str]] = field(default_factory=list)
    booking: Mapping[str, str] | None = None
    rating: int | None = None
    comment: str | None = None
    model: str | None = None
    version: str | None = None
    time: str | None = None
    id: str | None = None

    def __post_init__(self) -> None:
        if self.transcript is not None:
            object.__setattr__(self, "success", self.transcript.success)
            object.__setattr__(self, "goal", self.transcript.goal)


def append_dialog(path: str | os.PathLike[str], transcript: Transcript, **details: Any) -> None:
    """Add a finished dialog to a log, and return once it is on the disk.

    :param details: Other fields of :class:`LogEntry`, such as ``words``, ``rating`` and ``model``
    """
    append_entries(path, [LogEntry(transcript=transcript, **details)])


def append_entries(path: str | os.PathLike[str], entries: Iterable[LogEntry]) -> None:
    """Add entries to a log, which is started if need be, and return once they are on the disk.

    Several threads and processes may add to one log at once.
    """
    lines = b"".join(map(_to_line, entries))
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_name(f".{target.name}.append.lock"))
    with target.open("a+b") as log:
        if not lines:
            return
        with lock.acquire(poll_interval=0.002):
            # A line that a crash cut off must not swallow the next one.
            log.seek(max(0, log.seek(0, os.SEEK_END) - 1))
            log.write(lines if log.read(1) in (b"", b"\n") else b"\n" + lines)
            log.flush()
        os.fsync(log.fileno())


def read_dialogs(path: str | os.PathLike[str]) -> list[Transcript]:
    """Return the transcripts in a log, in order, for a model to learn from."""
    return [entry.transcript for entry in read_entries(path) if entry.transcript is not None]


def read_entries(path: str | os.PathLike[str]) -> list[LogEntry]:
    """Return every dialog in a log, in order, with its words and rating.

    A line that a crash cut off is skipped with a warning. Any other bad line is refused.
    """
    entries = {entry.id or number: entry for number, entry in enumerate(_read_lines(path))}
    return list(entries.values())


class _Act(BaseModel, strict=True):
    intent: Literal[INTENTS]  # type: ignore[valid-type]
    informs: dict[str, str] = {}
    requests: list[str] = []
    options: list[str] = []
    hypotheses: dict[str, dict[str, Annotated[float, Field(gt=0, le=1)]]] = {}

    def act(self) -> Act:
        requests, options = tuple(self.requests), tuple(self.options)
        return Act(self.intent, self.informs, requests, options, self.hypotheses)


class _Turn(BaseModel, strict=True):
    action: str
    agent: _Act
    user: _Act | None

    def turn(self) -> Turn:
        return Turn(self.action, self.agent.act(), self.user.act() if self.user else None)


class _Goal(BaseModel, strict=True):
    constraints: dict[str, str]
    requests: list[str] = []

    def goal(self) -> Goal:
        return Goal(self.constraints, self.requests)


class _EarlierGoal(_Goal):
    until_turn: Annotated[int, Field(ge=0)]


class _Utterance(BaseModel, strict=True):
    speaker: Literal["user", "agent"]
    text: str


class _Record(BaseModel, strict=True):
    format: Literal[1, 2]
    id: str | None = None
    time: str | None = None
    model: str | None = None
    version: str | None = None
    goal: _Goal | None
    earlier_goals: list[_EarlierGoal] = []
    words: list[_Utterance] = []
    opening: _Act | None
    turns: list[_Turn]
    booking: dict[str, str] | None = None
    rating: Annotated[int, Field(ge=1, le=MAX_RATING)] | None = None
    comment: str | None = None
    success: bool | None


def _to_line(entry: LogEntry) -> bytes:
    if entry.transcript is not None and entry.success is None:
        raise ValueError("Only a finished dialog can be logged")
    text = json.dumps(_to_record(entry))
    # A line that can't be read back would make the whole log unreadable.
    _from_record(json.loads(text))
    return text.encode() + b"\n"


def _to_record(entry: LogEntry) -> dict[str, Any]:
    transcript = entry.transcript
    earlier = transcript.earlier_goals.items() if transcript else ()
    details = {
        "id": entry.id,
        "time": entry.time,
        "model": entry.model,
        "version": entry.version,
        "words": [{"speaker": speaker, "text": text} for speaker, text in entry.words] or None,
        "booking": entry.booking and dict(entry.booking),
        "rating": entry.rating,
        "comment": entry.comment,
        "earlier_goals": [goal.as_dict() | {"until_turn": turn} for turn, goal in earlier] or None,
    }
    # "format" comes first and "success" last, which is how a line that was cut off is known.
    return {
        "format": LOG_FORMAT,
        **{name: value for name, value in details.items() if value is not None},
        "goal": entry.goal and entry.goal.as_dict(),
        "opening": transcript and _act_record(transcript.opening),
        "turns": [
            {"action": action, "agent": _act_record(agent), "user": user and _act_record(user)}
            for action, agent, user in (transcript.turns if transcript else ())
        ],
        "success": entry.success,
    }


def _act_record(act: Act) -> dict[str, Any]:
    return {name: part for name, part in act._asdict().items() if part or name != "hypotheses"}


def _from_record(data: Any) -> LogEntry:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise ValueError("this is not a logged dialog, since it has no format version")
    check_format(data["format"], LOG_FORMAT, "the log")
    record = validated(_Record, data)
    goal = record.goal.goal() if record.goal else None
    transcript = None
    if record.opening or record.turns:
        if record.opening is None or record.success is None:
            raise ValueError("a dialog that has acts needs both an opening and a success")
        turns = [turn.turn() for turn in record.turns]
        if [turn.user is None for turn in turns] != [False] * (len(turns) - 1) + [True]:
            raise ValueError("turns: the last turn, and no other, must have no reply from the user")
        earlier = {each.until_turn: each.goal() for each in record.earlier_goals}
        transcript = Transcript(goal, record.opening.act(), turns, record.success, earlier)
    return LogEntry(
        transcript=transcript,
        success=record.success,
        goal=goal,
        words=[(utterance.speaker, utterance.text) for utterance in record.words],
        booking=record.booking,
        rating=record.rating,
        comment=record.comment,
        model=record.model,
        version=record.version,
        time=record.time,
        id=record.id,
    )


def _read_lines(path: str | os.PathLike[str]) -> Iterator[LogEntry]:
    if Path(path).stat().st_size > MAX_LOG_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_LOG_BYTES // 2**20} MB for a log")
    with Path(path).open("rb") as log:
        for number, raw_line in enumerate(log, 1):
            place = f"{path}, line {number}"
            try:
                line = raw_line.decode("utf-8-sig").strip()
                if line and _is_cut_off(line):
                    warnings.warn(f"{place} was cut off, and is skipped", stacklevel=2)
                elif line:
                    yield _from_record(json.loads(line))
            except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
                raise ValueError(f"{place} is not a line of JSON in UTF-8 ({error})") from None
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None


def _is_cut_off(line: str) -> bool:
    """Return whether a line begins as ours do, and stops before its JSON is whole."""
    if LINE_END.search(line) or not LINE_START.startswith(line[: len(LINE_START)]):
        return False
    try:
        json.loads(line)
    except json.JSONDecodeError:
        return True
    return False
