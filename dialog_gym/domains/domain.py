"""A task to talk about: a table, the roles of its slots, and goals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Self

from dialog_gym.common.spelling import by_name, fold, fold_name, hint, repeated, tidy
from dialog_gym.domains.columns import Columns, missing_values
from dialog_gym.domains.database import Database, RowSet
from dialog_gym.domains.goal_drawing import draw_goals
from dialog_gym.domains.limits import MAX_GOALS, check_limit
from dialog_gym.domains.notations.numbers import split_unit
from dialog_gym.domains.roles import RESERVED, Roles, check_roles
from dialog_gym.domains.scales import Scale, ScaleReader
from dialog_gym.goals import Goal

MAX_HINT_VALUES = 2_000


class GoalError(ValueError):
    """A fault in one of a domain's goals, with that goal's ``index`` and the ``cause``."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"goals[{self.index}]: {self.cause}"


class Domain:
    """Everything that the engine knows about a task. Treat it as read-only.

    :param name: What messages and logs call the domain
    :param rows: The table, as a mapping from column to value for each row. Rows may have gaps.
    :param ask: The slots that the agent can ask for, in the order of asking
    :param answer: The slots whose values the agent can tell; every column by default
    :param goals: What users come for; by default, goals that can be met, drawn from the table
    :param basic: The slots that the rule agent asks for, in order; all of ``ask`` by default
    :param lead: A slot that users always state first, when their goal has it
    :param details: Slots that go into the booking but select no rows, with their values
    :param slots: Every slot, in the order of the observation
    :param phrases: How to word the domain's acts
    :param missing: Further cells that stand for no value, such as ``"unknown"``
    :param keep: Keep only the rows that have these values, as in ``{"status": "free"}``. A list
        allows any of its values.
    :param day_first: Whether ``03/01/2027`` is in January, if a column itself doesn't show it
    :param decimal_mark: ``"."`` or ``","``, if a column itself doesn't show what ``1,234`` means
    :param verbatim: Take rows, roles and goals exactly as given, to reproduce a benchmark.
        Otherwise roles are checked against the table, and each value gets one spelling.
    :ivar database: The cleaned rows, which ``database.rows`` lists
    :ivar values: What a user might say for each slot
    :ivar notes: Which lines of the table and the goal file were skipped, and why
    :ivar ambiguous: The slots that stay text because their dates or numbers are ambiguous
    """

    def __init__(
        self,
        *,
        name: str = "domain",
        rows: Iterable[Mapping[str, Any]],
        ask: Sequence[str],
        answer: Sequence[str] | None = None,
        goals: Iterable[Goal] | None = None,
        basic: Sequence[str] | None = None,
        lead: str | None = None,
        details: Mapping[str, Sequence[Any]] | None = None,
        slots: Sequence[str] | None = None,
        phrases: Mapping[str, Any] | None = None,
        missing: Iterable[str] = (),
        keep: Mapping[str, Any] | None = None,
        day_first: bool | None = None,
        decimal_mark: str | None = None,
        verbatim: bool = False,
    ) -> None:
        roles = Roles(ask, answer, basic, lead, details or {}, slots)
        self._reader = ScaleReader(day_first, decimal_mark)
        if not isinstance(keep := keep or {}, Mapping) or (keep and verbatim):
            raise ValueError("keep: this maps columns to values, and can't go with verbatim")
        if not verbatim:
            columns = Columns(rows, missing_values(missing))
            columns.drop_units(roles.column_slots())
            # The roles come before the filter, so that a model fits whichever rows are kept.
            roles = check_roles(roles, columns.cells)
        self.name = tidy(name)
        self.ask = tuple(roles.ask)
        self.answer = tuple(roles.answer or ())
        self.basic = self.ask if roles.basic is None else tuple(roles.basic)
        self.lead = roles.lead or None
        self.details = {slot: tuple(values) for slot, values in roles.details.items()}
        self.slots = tuple(dict.fromkeys([*(roles.slots or self.ask + self.answer), *RESERVED]))
        self.phrases = dict(phrases or {})
        self.unmatched = frozenset([*self.details, *RESERVED])
        self._unread_slots = self.slots if verbatim else tuple(self.details)
        self.notes: list[str] = []
        self.ambiguous: frozenset[str] = frozenset()
        self.database = Database(rows) if verbatim else self._database_of(columns, keep)
        if not self.database:
            raise ValueError("no row has a value for any slot in ask or answer")
        self.values = {
            slot: self.details.get(slot) or self.database.values(slot) for slot in self.slots
        }
        if goals is None:
            self.goals = draw_goals(self.database, self.ask, self.answer, self.details, self.lead)
        else:
            self.goals = tuple(goals if verbatim else self._respell(list(goals)))
        for goal in self.goals:
            self.check_goal(goal)

    def __repr__(self) -> str:
        return f"<Domain {self.name!r}: {len(self.database)} rows, {len(self.goals)} goals>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def scales(self) -> Mapping[str, Scale]:
        """The scale of each slot whose values are dates, times, amounts or plain numbers."""
        scales = dict(self.database.scales)
        for slot in self._unread_slots:
            spellings = dict.fromkeys([*self.database.values(slot), *self.values[slot]])
            if scale := self._reader.scale_of(slot, spellings):
                scales[slot] = scale
        return scales

    def rows_meeting(self, goal: Goal) -> RowSet:
        """Return the rows that have a goal's constraints, and a value for each of its requests."""
        rows = self.database.matching(
            {slot: value for slot, value in goal.constraints.items() if slot not in self.unmatched}
        )
        for slot in goal.requests:
            rows &= self.database.rows_having(slot)
        return rows

    def check_goal(self, goal: Goal) -> None:
        """Raise a ``ValueError`` if the goal names a slot that users can't speak of."""
        for slot in (*goal.constraints, *goal.requests):
            if slot not in self.values or slot in RESERVED:
                likely = hint(str(slot), self._own_slots())
                raise ValueError(
                    f"The goal names {slot!r}, which is no slot of {self.name}{likely}"
                )

    def unknown_value(self, goal: Goal) -> str | None:
        """Say which of the goal's values no row has, if there is one."""
        for slot, value in goal.constraints.items():
            if slot not in self.details and not self.database.has(slot, value):
                is_quick = len(self.values[slot]) <= MAX_HINT_VALUES
                likely = hint(value, self.database.values(slot)) if is_quick else ""
                return f"no row has {slot} = {value!r}{likely}"
        return None

    def _own_slots(self) -> list[str]:
        return [slot for slot in self.slots if slot not in RESERVED]

    def _database_of(self, columns: Columns, keep: Mapping[str, Any]) -> Database:
        slots = [slot for slot in self._own_slots() if slot not in self.details]
        columns.unify([*slots, *keep], self._reader)
        columns.keep(keep)
        rows = columns.as_rows(slots)
        names = {slot: name for slot in slots if (name := columns.find(slot))}
        self.notes = columns.notes
        self.ambiguous = frozenset(slot for slot in names if names[slot] in columns.ambiguous)
        return Database(
            rows, {s: columns.scales[n] for s, n in names.items() if n in columns.scales}
        )

    def _respell(self, goals: Sequence[Goal]) -> Iterator[Goal]:
        """Yield the goals in the table's spelling, since users compare values as text."""
        check_limit(len(goals), MAX_GOALS, "goals")
        slots = by_name(self.slots)
        values_of = cache(lambda slot: {fold(value): value for value in self.values.get(slot, ())})

        @cache
        def slot_for(name: str) -> str:
            keys = map(fold_name, (str(name), split_unit(str(name))[0]))
            return next(filter(None, map(slots.get, keys)), name)

        @cache
        def value_for(slot: str, text: str) -> str:
            scale = self.database.scales.get(slot)
            return values_of(slot).get(fold(text)) or (scale and scale.find(text)) or tidy(text)

        for index, goal in enumerate(goals):
            try:
                if not isinstance(goal, Goal):
                    raise ValueError(f"This must be a Goal, not {goal!r:.60}")
                if again := repeated(map(str, [*goal.constraints, *goal.requests])):
                    raise ValueError(f"The goal names {again!r} twice")
                constraints = {
                    slot_for(name): value_for(slot_for(name), value)
                    for name, value in goal.constraints.items()
                }
                respelt = Goal(constraints, map(slot_for, goal.requests))
                self.check_goal(respelt)
                if untold := [slot for slot in respelt.requests if slot not in self.answer]:
                    raise ValueError(f"The goal asks for {untold[0]!r}, which is not in answer")
            except ValueError as error:
                raise GoalError(index, str(error)) from None
            yield respelt
