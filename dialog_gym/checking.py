"""How well any policy can do on a domain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike

from dialog_gym.dialogs.transcript import printable
from dialog_gym.domains import find_domain
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.scales import Scale
from dialog_gym.envs.env import DialogEnv
from dialog_gym.goals import Goal
from dialog_gym.scripted import Script, score

SCRIPTED_GOALS = 1000
LISTED_GOALS = 20
LISTED_VALUES = 3


@dataclass(frozen=True)
class DomainReport:
    """What ``check_domain`` found. Printed, it is the report of ``lhua domain check``.

    :param domain: The domain that was checked
    :param unmet: For each goal that can't be met, by its index, the reason
    :param ceiling: The share of goals with a row that meets their constraints and has a value
        for each of their requests. No policy succeeds more often.
    :param scripted_success: The success of a script that asks for every slot, answers, books
        and thanks, within ``max_turns``
    """

    domain: Domain
    unmet: dict[int, str]
    ceiling: float
    scripted_success: float
    max_turns: int

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.notes(), self.summary()]))

    def notes(self) -> str:
        """Say which lines of the domain's files were skipped, and why."""
        return "\n".join(printable(f"Note: {note}") for note in self.domain.notes)

    def summary(self) -> str:
        """Describe the rows, the slots and the goals."""
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        domain = self.domain
        slots = dict.fromkeys([*domain.ask, *domain.answer, *domain.database.columns])
        yield f"{domain.name}: {len(domain.database):,} rows, {len(slots)} slots"
        yield ""
        width = max(len("slot"), *map(len, slots))
        yield f"{'slot':{width}}  {'roles':11}  {'kind':7}  filled   values"
        for slot in slots:
            yield f"{slot:{width}}  {self._describe(slot)}"
        yield ""
        yield f"Goals: {len(domain.goals):,}, of which {len(self.unmet):,} can't be met"
        for index in list(self.unmet)[:LISTED_GOALS]:
            yield f"  goal {index} ({domain.goals[index]}): {self.unmet[index]}"
        if len(self.unmet) > LISTED_GOALS:
            yield f"  and {len(self.unmet) - LISTED_GOALS:,} more"
        yield f"Success ceiling: {self.ceiling:.3f}"
        yield f"Scripted policy: {self.scripted_success:.3f}"
        if len(domain.ask) + 2 + max(len(g.requests) for g in domain.goals) > self.max_turns // 2:
            yield (
                f"The agent has {self.max_turns // 2} turns, which may be too few for "
                f"{len(domain.ask)} questions. Shorten ask, or raise max_turns."
            )

    def _describe(self, slot: str) -> str:
        domain, rows = self.domain, self.domain.database.rows
        roles = {"ask": domain.ask, "answer": domain.answer, "detail": domain.details}
        held = ", ".join(role for role, slots in roles.items() if slot in slots)
        filled = "" if slot in domain.details else f"{sum(slot in r for r in rows) / len(rows):.0%}"
        values = domain.values.get(slot, ())
        scale = domain.scales.get(slot)
        shown = _summary(values, scale)
        kind = "unclear" if slot in domain.ambiguous else "text"
        if scale:
            kind = scale.kind
        return f"{held:11}  {kind:7}  {filled:>6}  {len(values):7,}  {shown}"


def _summary(values: Sequence[str], scale: Scale | None) -> str:
    """Return a slot's first few values or, if they have an order, their range."""
    if scale and len(scale.keys) > 1:
        ordered = list(scale.keys)
        strays = [value for value in values if value not in scale.keys]
        others = f", and as text: {_summary(strays, None)}" if strays else ""
        return f"{ordered[0]} to {ordered[-1]}{others}"
    some = " | ".join(values[:LISTED_VALUES]) + " | ..." * (len(values) > LISTED_VALUES)
    return some if len(some) <= 50 else f"{some[:47]}..."


def check_domain(source: str | PathLike[str] | Domain, max_turns: int = 40) -> DomainReport:
    """Find the goals that can't be met, and try a script on the domain.

    :param source: A built-in domain's name, a domain file or a ``Domain``
    :param max_turns: L, the most utterances of both sides together
    """
    domain = find_domain(source)
    env = DialogEnv(domain, max_turns=max_turns)
    causes = (why_unmet(domain, goal) for goal in domain.goals)
    unmet = {index: cause for index, cause in enumerate(causes) if cause}
    goals = len(domain.goals)
    scripted = score(env, Script(rebook=True).policy(env), min(goals, SCRIPTED_GOALS))
    return DomainReport(domain, unmet, 1 - len(unmet) / goals, scripted.success, max_turns)


def why_unmet(domain: Domain, goal: Goal) -> str | None:
    """Say why no dialog can meet a goal, or return ``None`` if one can."""
    if cause := domain.unknown_value(goal):
        return cause
    if domain.rows_meeting(goal):
        return None
    if domain.rows_meeting(Goal(goal.constraints)):
        return f"no row that meets it has {' and '.join(goal.requests)}"
    return "no row has all of its constraints"
