"""The conversations that a server is holding: their limits, and their way to the log.

Everything here runs on the server's event loop, so no two conversations run at the same moment.
Only the writing of the log happens on another thread.
"""

import asyncio
import logging
import secrets
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dialog_gym.dialogs.transcript import Transcript
from dialog_gym.goals import Goal
from dialog_gym.logs import LogEntry, append_entries, read_entries
from sb3_lhua.assistant.teaching.records import finished_entry, unfinished_entry, with_verdict
from sb3_lhua.assistant.web.results import Results

if TYPE_CHECKING:
    from sb3_lhua.assistant import Assistant, Conversation, Reply

RECENT_DIALOGS = 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    """How much a server takes on.

    :param conversations: The most conversations that can be under way at once
    :param idle_seconds: How long a conversation is kept after its last request
    :param characters: The longest message or comment
    :param messages: The most messages that a person can send in one conversation
    """

    conversations: int = 1000
    idle_seconds: float = 30 * 60
    characters: int = 1000
    messages: int = 100


class Refusal(Exception):
    """A request that can't be served, with the reason in words that a visitor can read."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Visit:
    """One visitor's conversation.

    :param id: The secret with which the visitor continues it
    :param model: The name of the model that holds it, which the visitor is never told
    :param reply: The agent's latest reply
    :param entry: What the log holds of it, once it has ended
    :param position: Where the server's results count it, once it has ended
    """

    id: str
    model: str
    goal: Goal | None
    conversation: "Conversation"
    reply: "Reply"
    last_seen: float
    entry: LogEntry | None = None
    position: int | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def messages(self) -> int:
        return sum(speaker == "user" for speaker, _ in self.conversation.words)


class Desk:
    """Holds visitors' conversations with one or more assistants, and logs each one.

    A dialog is on the disk before the visitor hears that it has ended. It is logged again when
    it is rated, and only then, or when the visitor has gone, is it passed on for learning.

    :param assistants: The assistants by name. Each conversation gets one of them at random.
    :param versions: The ``version`` to log for each name, if the assistants are being compared
    :param clock: Returns the time in seconds, for the limit on idle conversations
    :ivar learn: Called with each dialog once it is logged and can't change any more
    :ivar results: The outcomes of all dialogs in the log
    :ivar recent: The latest entries of the log, by their position in it
    """

    def __init__(
        self,
        assistants: Mapping[str, "Assistant"],
        log: Path,
        limits: Limits | None = None,
        versions: Mapping[str, str] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        _check_same_table(assistants)
        self.assistants, self.log, self.limits = assistants, log, limits or Limits()
        self.task = next(iter(assistants.values())).task
        self.learn: Callable[[Transcript], None] = lambda transcript: None
        self._versions, self._clock = versions or {}, clock
        # Fail now, and not after a dialog, if the log can't be written or is no log.
        append_entries(log, [])
        earlier = read_entries(log)
        self.results = Results(earlier)
        self.recent = dict(list(enumerate(earlier))[-RECENT_DIALOGS:])
        # The visit that has been idle for longest comes first.
        self._visits: OrderedDict[str, Visit] = OrderedDict()
        self._unwritten: list[tuple[LogEntry, asyncio.Future[None]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._deck: list[str] = []
        self._rng = np.random.default_rng()

    @property
    def under_way(self) -> int:
        """How many people have said something in a conversation that has not ended."""
        return sum(not visit.entry and visit.messages > 0 for visit in self._visits.values())

    def start(self, with_goal: bool = False) -> Visit:
        """Begin a conversation, with a goal card or for the visitor's own wish."""
        if len(self._visits) >= self.limits.conversations:
            self._make_room()
        # Dealing from a shuffled deck gives the models equal numbers of conversations.
        if not self._deck:
            self._deck = list(self.assistants) * 2
            self._rng.shuffle(self._deck)
        model = self._deck.pop()
        goal = self.task.draw_goal(self._rng) if with_goal else None
        chat = self.assistants[model].start(goal)
        visit = Visit(secrets.token_urlsafe(16), model, goal, chat, chat.greeting, self._clock())
        self._visits[visit.id] = visit
        return visit

    async def find(self, visit_id: str) -> Visit:
        """Return a conversation as it stands."""
        async with self._serving(visit_id) as visit:
            return visit

    async def say(self, visit_id: str, text: str, turn: int | None = None) -> Visit:
        """Pass on a visitor's message. The answer is the visit's ``reply``.

        :param turn: The turn of the reply that the visitor is answering. With it, a yes from a
            second tab, or one that is sent twice, can't book an offer that they haven't seen.
        """
        self._check_length("message", text)
        if not text.strip():
            raise Refusal(HTTPStatus.BAD_REQUEST, "The message is empty.")
        async with self._serving(visit_id) as visit:
            if visit.entry:
                raise Refusal(HTTPStatus.CONFLICT, "This conversation has ended.")
            if turn not in (None, visit.messages):
                raise Refusal(HTTPStatus.CONFLICT, "The conversation has moved on since that turn.")
            if visit.messages >= self.limits.messages:
                reason = f"A conversation can have {self.limits.messages} messages. Please end it."
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, reason)
            visit.reply = visit.conversation.say(text)
            if visit.conversation.is_over:
                await self._finish(visit)
            return visit

    async def give_up(self, visit_id: str) -> Visit:
        """End a conversation with no booking. If nothing was said, it is dropped unlogged."""
        async with self._serving(visit_id) as visit:
            if not visit.messages:
                self._close(visit)
            elif not visit.entry:
                await self._finish(visit)
            return visit

    async def rate(
        self, visit_id: str, success: bool | None, rating: int | None, comment: str = ""
    ) -> None:
        """Log the visitor's verdict and rating, either of which may be missing, and let them go."""
        self._check_length("comment", comment)
        async with self._serving(visit_id) as visit:
            if visit.entry is None:
                raise Refusal(HTTPStatus.CONFLICT, "A conversation is rated after it has ended.")
            entry = replace(visit.entry, rating=rating, comment=comment.strip() or None)
            if success is not None:
                try:
                    entry = with_verdict(entry, visit.conversation, success)
                except ValueError as error:
                    raise Refusal(HTTPStatus.BAD_REQUEST, f"{error}.") from None
            if entry != visit.entry:
                await self._record(visit, entry)
            self._close(visit)

    async def close_idle(self, everyone: bool = False) -> None:
        """Let go of the conversations that have been idle for too long, or of all of them."""
        idle = [visit for visit in self._visits.values() if everyone or self._is_idle(visit)]
        await asyncio.gather(*map(self._let_go, idle))

    @asynccontextmanager
    async def _serving(self, visit_id: str) -> AsyncIterator[Visit]:
        """Find a visit, and keep its other requests waiting while this one writes to the log."""
        if (visit := self._visits.get(visit_id)) and not self._is_idle(visit):
            async with visit.lock:
                if visit_id in self._visits:
                    visit.last_seen = self._clock()
                    self._visits.move_to_end(visit_id)
                    # If the log could not be written last time, the visitor has not heard the end.
                    if visit.conversation.is_over and not visit.entry:
                        await self._finish(visit)
                    yield visit
                    return
        minutes = f"{self.limits.idle_seconds / 60:g}"
        reason = f"This conversation is closed. One is kept until it is idle for {minutes} minutes."
        raise Refusal(HTTPStatus.NOT_FOUND, reason)

    def _is_idle(self, visit: Visit) -> bool:
        return self._clock() - visit.last_seen > self.limits.idle_seconds

    def _make_room(self) -> None:
        """Close the oldest conversation that only awaits its rating, or refuse the new one."""
        for visit in self._visits.values():
            if visit.entry and not visit.lock.locked():
                self._close(visit)
                return
        raise Refusal(
            HTTPStatus.SERVICE_UNAVAILABLE,
            f"The limit of {self.limits.conversations} conversations at once has been reached. "
            "Please try again in a few minutes.",
        )

    def _check_length(self, what: str, text: str) -> None:
        if len(text) > self.limits.characters:
            reason = f"A {what} can have {self.limits.characters} characters, not {len(text)}."
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)

    async def _let_go(self, visit: Visit) -> None:
        async with visit.lock:
            if visit.id not in self._visits:
                return
            if visit.messages and not visit.entry:
                # The visitor never heard how it ended, so there is no verdict and no booking.
                entry = unfinished_entry(visit.conversation, visit.goal, visit.model)
                with suppress(Refusal):
                    await self._record(visit, entry)
            self._close(visit)

    def _close(self, visit: Visit) -> None:
        del self._visits[visit.id]
        if visit.entry and visit.entry.transcript:
            self.learn(visit.entry.transcript)

    async def _finish(self, visit: Visit) -> None:
        await self._record(visit, finished_entry(visit.conversation, visit.goal, visit.model))

    async def _record(self, visit: Visit, entry: LogEntry) -> None:
        """Put a visit's entry on the disk, and then count it."""
        entry = replace(entry, version=self._versions.get(visit.model))
        written = asyncio.get_running_loop().create_future()
        self._unwritten.append((entry, written))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        await written
        visit.entry = entry
        if visit.position is None:
            visit.position = self.results.add(entry)
        else:
            self.results.replace(visit.position, entry)
        self.recent[visit.position] = entry
        if len(self.recent) > RECENT_DIALOGS:
            del self.recent[min(self.recent)]

    async def _write(self) -> None:
        """Write all waiting entries together, so that they share one wait for the disk."""
        while batch := self._unwritten:
            self._unwritten = []
            failure = None
            try:
                await asyncio.to_thread(append_entries, self.log, [entry for entry, _ in batch])
            except Exception as error:
                logger.error("Can't write to %s: %s", self.log, error)
                reason = "The conversation could not be saved. Please try again."
                failure = Refusal(HTTPStatus.INSUFFICIENT_STORAGE, reason)
            for _, written in batch:
                if not written.cancelled():
                    written.set_exception(failure) if failure else written.set_result(None)


def _check_same_table(assistants: Mapping[str, "Assistant"]) -> None:
    (first, expected), *others = [(name, each.task.domain) for name, each in assistants.items()]
    for name, domain in others:
        if domain.values != expected.values:
            raise ValueError(
                f"{first} and {name} book from different tables, so they can't be compared. "
                "Give both the same one with --domain."
            )
