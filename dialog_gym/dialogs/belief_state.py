"""The tracker and the encoder behind ``observation="belief"``."""

import math

import numpy as np

from dialog_gym.acts import BOOKING, DONTCARE, Act
from dialog_gym.dialogs.beliefs import Belief
from dialog_gym.dialogs.observations import NativeEncoder
from dialog_gym.dialogs.soft_lookup import SoftLookup
from dialog_gym.dialogs.tracker import BookingStatus, Tracker
from dialog_gym.domains.domain import Domain

# What the tracker assumes of users. The chance that a user has changed its mind, and that it
# doesn't care, depend on whether the agent brought the slot up.
CHANGE_IF_PROMPTED, CHANGE_IF_VOLUNTEERED = 0.02, 0.3
INDIFFERENCE_IF_PROMPTED, INDIFFERENCE_IF_VOLUNTEERED = 0.3, 0.01
# How likely a user is to restate a value that was read back rightly, against one that wasn't.
RESTATING = 0.02
# The chance that a booking is denied although no value was misheard.
OTHER_DENIALS = 0.05


class BeliefTracker(Tracker):
    """A tracker that keeps a distribution over each of the user's values.

    ``filled`` holds the likeliest values, given both the beliefs and the table, so the agent acts
    on those. ``unconfirmed`` has the most doubtful value last, so that is the one that
    ``confirm_question`` reads back.

    :ivar beliefs: A ``Belief`` for each slot whose value came from the user
    :ivar row_entropy: The entropy of the soft lookup over the rows, from 0 to 1
    :ivar doubts: The chance that each unconfirmed value is wrong
    """

    reads_scores = True

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.beliefs: dict[str, Belief] = {}
        self.row_entropy = float(len(domain.database) > 1)
        self.doubts: dict[str, float] = {}
        self._requested: dict[str, None] = {}

    def soft_lookup(self) -> SoftLookup:
        """Return the distribution over the table's rows that the beliefs give."""
        unmatched = self.domain.unmatched
        beliefs = {slot: belief for slot, belief in self.beliefs.items() if slot not in unmatched}
        return SoftLookup(self.domain.database, beliefs)

    def track_agent(self, act: Act) -> None:
        """Take in the agent's act. A value that the agent tells replaces the user's."""
        super().track_agent(act)
        if act.intent == "inform" and BOOKING not in act.informs:
            for slot in act.informs:
                if self.beliefs.pop(slot, None):
                    self._decide()

    def track_user(self, act: Act) -> None:
        """Take in the user's act, and move the beliefs by its hypotheses."""
        guesses = {s: self.filled[s] for s, belief in self.beliefs.items() if not belief.is_certain}
        super().track_user(act)
        self._requested |= self.pending
        agent, before = self.agent_act or Act("greeting"), self.beliefs
        self.beliefs = {slot: belief for slot, belief in before.items() if slot in self.filled}
        for slot in act.informs:
            if slot in self.filled:
                self.beliefs[slot] = self._belief_after(act, agent, slot)
        read_back = agent.informs if agent.intent == "confirm_question" else {}
        for slot, value in read_back.items():
            if slot in self.beliefs and slot not in act.informs:
                if act.intent == "confirm_answer":
                    self.beliefs[slot] = Belief.certain(value, len(self.domain.values[slot]))
                elif not self.beliefs[slot].is_certain:
                    # A read-back that got no answer has settled nothing.
                    self._mark_unconfirmed(slot)
        if act.informs or read_back or BOOKING in agent.informs or self.beliefs != before:
            self._decide()
        if not self.rows and any(self.filled.get(s) != guess for s, guess in guesses.items()):
            self._withdraw_answers()

    def _withdraw_answers(self) -> None:
        """Make requests pending again if they were answered on the strength of a wrong guess."""
        for slot in self._requested:
            if slot in self.filled and slot not in self.beliefs:
                self._mark_pending(slot)

    def _belief_after(self, act: Act, agent: Act, slot: str) -> Belief:
        n_values = len(self.domain.values[slot])
        if not (hypotheses := act.hypotheses.get(slot)):
            return Belief.certain(act.informs[slot], n_values)
        is_read_back = agent.intent == "confirm_question" and slot in agent.informs
        change, indifference = CHANGE_IF_VOLUNTEERED, INDIFFERENCE_IF_VOLUNTEERED
        if is_read_back or slot in agent.requests:
            change, indifference = CHANGE_IF_PROMPTED, INDIFFERENCE_IF_PROMPTED
        if slot in self.domain.details:
            indifference = INDIFFERENCE_IF_VOLUNTEERED
        if slot in self.beliefs:
            belief = self.beliefs[slot].faded(change, indifference)
        else:
            belief = Belief.certain(DONTCARE, n_values).faded(1, indifference)
        if is_read_back:
            belief = belief.weighted({agent.informs[slot]: RESTATING}, otherwise=1)
        return belief.after_hearing(hypotheses)

    def _decide(self) -> None:
        """Fill in the likeliest values, and put the most doubtful of them last."""
        lookup = self.soft_lookup()
        self.row_entropy = lookup.entropy
        doubts = dict.fromkeys(self.beliefs, 0.0)
        for slot, belief in self.beliefs.items():
            if belief.is_certain:
                continue
            chances = lookup.revised(slot) or belief.listed
            # If no row has any listed value, the belief alone breaks the tie.
            chance, _, value = max((chances[v], own, v) for v, own in belief.listed.items())
            doubts[slot] = 1 - chance
            if value != self.filled[slot]:
                self._fill(slot, value)
                self._mark_unconfirmed(slot)
        self.doubts = {slot: doubts[slot] for slot in self.unconfirmed}
        if self.booking_status == BookingStatus.DENIED and self.booking == self.filled:
            # Bayes' rule: a wrong value would surely have been denied.
            all_right = math.prod(1 - doubt for doubt in self.doubts.values())
            denial = 1 - all_right * (1 - OTHER_DENIALS)
            self.doubts = {slot: min(1.0, doubt / denial) for slot, doubt in self.doubts.items()}
        self.unconfirmed = dict.fromkeys(sorted(self.doubts, key=self.doubts.__getitem__))


class BeliefEncoder(NativeEncoder):
    """The native observation, and then a summary of the beliefs and of the soft lookup."""

    tracker_class = BeliefTracker

    def __init__(self, domain: Domain, max_turns: int) -> None:
        by_slot = dict.fromkeys(("top_probability", "entropy", "doubt"), len(domain.slots))
        super().__init__(domain, max_turns, by_slot | {"highest_doubt": 1, "row_entropy": 1})
        self._tops, self._entropies, self._doubts = (
            self._entries(name, domain.slots) for name in by_slot
        )

    def encode(self, tracker: Tracker) -> np.ndarray:
        assert isinstance(tracker, BeliefTracker)
        observation = super().encode(tracker)
        cells: memoryview[float] = observation.data  # type: ignore[assignment]
        for slot, belief in tracker.beliefs.items():
            cells[self._tops[slot]] = max(belief.listed.values())
            cells[self._entropies[slot]] = belief.entropy
        doubts = {slot: tracker.doubts[slot] for slot in tracker.unconfirmed}
        for slot, doubt in doubts.items():
            cells[self._doubts[slot]] = doubt
        cells[self.slices["highest_doubt"].start] = max(doubts.values(), default=0.0)
        cells[self.slices["row_entropy"].start] = tracker.row_entropy
        return observation
