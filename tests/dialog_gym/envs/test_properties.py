"""What holds in any domain, whatever the agent does."""

import gc
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_gym import DialogEnv, Domain, Goal
from dialog_gym.acts import AVAILABLE, BOOKING, TICKET
from dialog_gym.scripted import Script
from dialog_gym.users.personas import NAMED_USERS

# So few that rows collide, and with two spellings of one value.
VALUES = st.sampled_from(["x", "X", "y", "z"])
PARTY = ("1", "2")


def subsets(items, min_size=0):
    if not items:
        return st.just([])
    return st.lists(st.sampled_from(items), min_size=min_size, unique=True)


@st.composite
def goals(draw, rows, columns, details):
    """A goal from a row, now and then changed so that no row may meet it."""
    row = draw(st.sampled_from(rows))
    constraints = {slot: row[slot] for slot in draw(subsets(list(row), min_size=1))}
    constraints |= draw(st.dictionaries(st.sampled_from(columns), VALUES, max_size=1))
    constraints |= {slot: draw(st.sampled_from(values)) for slot, values in details.items()}
    return Goal(constraints, draw(subsets([slot for slot in columns if slot not in constraints])))


@st.composite
def domains(draw):
    slots = st.sampled_from("abcde")
    rows = draw(st.lists(st.dictionaries(slots, VALUES, min_size=1), min_size=1, max_size=8))
    columns = sorted({slot for row in rows for slot in row})
    details = draw(st.sampled_from([{}, {"party": PARTY}]))
    ask = draw(st.permutations([*columns, *details]))
    return Domain(
        rows=rows,
        ask=ask,
        answer=columns,
        goals=draw(st.lists(goals(rows, columns, details), min_size=1, max_size=3)),
        basic=draw(subsets(ask, min_size=1)),
        lead=draw(st.sampled_from([None, *columns])),
        details=details,
    )


RATES = st.sampled_from([0, 0, 0.3, 1])
ENVS = st.builds(
    DialogEnv,
    domains(),
    actions=st.sampled_from(["intents", "slots"]),
    observation=st.sampled_from(["native", "belief", "ddq", "tcbot"]),
    user=st.sampled_from(list(NAMED_USERS)),
    max_turns=st.sampled_from([40, 40, 2, 4, 7, 400]),
    slot_error_rate=RATES,
    slot_error_mode=st.sampled_from(["value", "slot", "drop", "mixed"]),
    intent_error_rate=RATES,
)


def check_dialog(env, choose):
    """Hold one dialog, checking every step. Returns whether it succeeded."""
    observation, _ = env.reset()
    limit, steps, ended = env.task.max_turns, 0, False
    while not ended:
        assert observation in env.observation_space
        assert env.rule_action() in env.action_space
        assert env.action_masks().any()
        observation, reward, ended, truncated, info = env.step(choose(observation))
        steps += 1
        assert steps <= limit // 2 + 1
        assert not truncated
        assert ended or not info["is_success"]
        assert reward == (2 * limit if info["is_success"] else -limit if ended else -1)
    assert observation in env.observation_space
    if info["is_success"]:
        check_success(env.dialog)
    return info["is_success"]


def meets(values, constraints):
    return all(values.get(slot, "").lower() == want.lower() for slot, want in constraints.items())


def check_success(dialog):
    """Judges by the transcript and the table, without the tracker or the database's index."""
    constraints, domain = dialog.goal.constraints, dialog.task.domain
    acts = [turn.agent for turn in dialog.transcript.turns]
    booking = [act.informs for act in acts if BOOKING in act.informs][-1]
    assert acts[-1].intent == "thanks"
    assert meets(booking, constraints)
    # As in the originals, a ticket found later makes good a booking that had found none.
    assert booking[BOOKING] == AVAILABLE or {TICKET: AVAILABLE} in [act.informs for act in acts]
    selecting = {slot: want for slot, want in constraints.items() if slot not in domain.details}
    assert any(meets(row, selecting) for row in domain.database.rows)


def test_the_rules_hold_under_any_actions():
    outcomes = []

    @settings(max_examples=400)
    @given(ENVS, st.integers(0, 2**32))
    def check(env, seed):
        env.reset(seed=seed)
        rng, script = env.np_random, Script(read_back="in doubt").policy(env)

        # Chance alone seldom succeeds, so stray from a script more and more.
        for straying in (0, 0.1, 0.1, 0.3, 0.3, 0.3, 1):

            def choose(observation, straying=straying):
                strays = rng.random() < straying
                return rng.integers(env.action_space.n) if strays else script(observation)

            outcomes.append(check_dialog(env, choose))
        check_dialog(env, lambda observation: env.rule_action())

    check()
    assert 0.05 < sum(outcomes) / len(outcomes) < 0.95


@pytest.mark.parametrize("observation", ["native", "belief", "ddq", "tcbot"])
@pytest.mark.parametrize("max_turns", [2, 4, 5, 400])
def test_a_dialog_that_drags_on_is_ended_at_the_limit(observation, max_turns):
    env = DialogEnv("movie", observation=observation, max_turns=max_turns)
    assert not check_dialog(env, lambda observation: env.action_names.index("greeting"))
    assert len(env.dialog.transcript.turns) == max_turns // 2 + 1


def test_a_million_random_steps_leave_memory_flat():
    env = DialogEnv("movie", actions="slots")
    env.reset(seed=0)
    objects = []
    for _ in range(4):
        for action in env.np_random.integers(env.action_space.n, size=250_000).tolist():
            if env.step(action)[2]:
                env.reset()
        gc.collect()
        objects.append(sys.getallocatedblocks())
    # The second half holds over 30,000 dialogs: one object kept from each would show.
    assert objects[-1] - objects[1] < 10_000
