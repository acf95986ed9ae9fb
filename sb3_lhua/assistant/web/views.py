"""What the JSON API says about the site, a conversation and the results."""

from typing import TYPE_CHECKING, Any

from dialog_gym.acts import TICKET
from dialog_gym.logs import LogEntry
from dialog_gym.text.speaker import listing, speaker_of
from dialog_gym.text.table_index import index_of
from sb3_lhua.assistant.web.desk import Desk, Visit
from sb3_lhua.assistant.web.results import Estimate

if TYPE_CHECKING:
    from sb3_lhua.assistant import Reply
    from sb3_lhua.assistant.teaching.background import BackgroundTeacher

EXAMPLES = 6
CURVE_POINTS = 100
CURVE_WINDOW = 20

Json = dict[str, Any]


def mode_of(desk: Desk, teacher: "BackgroundTeacher | None") -> str:
    return "teach" if teacher else "compare" if len(desk.assistants) > 1 else "book"


def site_view(desk: Desk, mode: str) -> Json:
    """Return what is the same for every visitor."""
    domain = desk.task.domain
    name = speaker_of(domain).name
    return {
        "title": domain.name,
        "mode": mode,
        "ticket": name(TICKET),
        "labels": {slot: name(slot) for slot in domain.slots},
        "details": list(domain.details),
        "examples": [
            {"slot": slot, "values": list(values[:EXAMPLES]), "count": len(values)}
            for slot in domain.ask
            if (values := index_of(domain).slots[slot].values)
        ],
        "limits": vars(desk.limits),
    }


def visit_view(desk: Desk, visit: Visit) -> Json:
    """Return the agent's latest reply. It never says which model is talking."""
    reply, is_over = visit.reply, visit.entry is not None
    return {
        "id": visit.id,
        "goal": visit.goal and visit.goal.as_dict(),
        "turn": visit.messages,
        "text": reply.text,
        "caption": _caption(desk, reply),
        "asks": None if is_over else reply.asks,
        "choices": () if is_over else reply.choices,
        "offer": None if is_over else reply.offer,
        "booking": reply.booking,
        "missed": visit.goal.missed_by(reply.booking) if visit.goal and reply.booking else [],
        "is_over": is_over,
    }


def history_view(desk: Desk, visit: Visit) -> Json:
    """Return the latest reply with everything said so far, for a page that was reloaded."""
    return visit_view(desk, visit) | {"words": visit.conversation.words}


def results_view(desk: Desk, teacher: "BackgroundTeacher | None") -> Json:
    """Return all that the owner's page shows."""
    return {
        "title": desk.task.domain.name,
        "mode": mode_of(desk, teacher),
        "log": str(desk.log),
        "under_way": desk.under_way,
        "models": [
            {name: _plain(value) for name, value in figures._asdict().items()}
            for figures in desk.results.by_model()
        ],
        "window": CURVE_WINDOW,
        "curve": [
            {"dialogs": dialogs, **_plain(success)}
            for dialogs, success in desk.results.success_curve(CURVE_WINDOW, CURVE_POINTS)
        ],
        "learning": teacher and _learning_view(teacher),
        "recent": [_entry_view(entry) for _, entry in sorted(desk.recent.items(), reverse=True)],
    }


def _caption(desk: Desk, reply: "Reply") -> str:
    """Return a reply's text without the values that a card or the buttons show anyway."""
    if row := reply.offer or reply.booking:
        return reply.text.replace(f" ({speaker_of(desk.task.domain).values(row)})", "")
    return reply.text.replace(f"? I have {listing(reply.choices, 'or')}.", "?")


def _learning_view(teacher: "BackgroundTeacher") -> Json:
    first, *later = teacher.curve
    thinned = later[::-1][:: len(later) // CURVE_POINTS + 1][::-1]
    return {
        "curve": [{"dialogs": dialogs, "mean": success} for dialogs, success in [first, *thinned]],
        "waiting": teacher.waiting,
        "postponed": teacher.postponed,
        "failure": teacher.failure,
    }


def _entry_view(entry: LogEntry) -> Json:
    shown = ("id", "time", "model", "words", "booking", "success", "rating", "comment")
    goal = entry.goal and entry.goal.as_dict()
    return {name: getattr(entry, name) for name in shown} | {"goal": goal}


def _plain(value: Any) -> Any:
    return value._asdict() if isinstance(value, Estimate) else value
