import pytest

from dialog_gym import Act, Goal, Transcript
from dialog_gym.dialogs.transcript import Turn

OSLO, ROME, BERN = (Goal({"city": city}) for city in ("Oslo", "Rome", "Bern"))
TURN = Turn("confirm_answer", Act("confirm_answer"), Act("inform"))
FICKLE = Transcript(BERN, Act("greeting"), [TURN] * 4, True, {0: OSLO, 2: ROME})


@pytest.mark.parametrize(
    ("turns", "goal", "earlier_goals"),
    [(0, OSLO, {}), (1, ROME, {0: OSLO}), (2, ROME, {0: OSLO}), (3, BERN, {0: OSLO, 2: ROME})],
)
def test_a_beginning_has_no_verdict_and_no_goal_from_later_turns(turns, goal, earlier_goals):
    expected = Transcript(goal, FICKLE.opening, [TURN] * turns, None, earlier_goals)
    assert FICKLE.beginning(turns) == expected


def test_a_beginning_that_covers_the_dialog_is_the_dialog():
    assert FICKLE.beginning(4) == FICKLE.beginning(9) == FICKLE


def test_a_new_goal_replaces_the_earlier_ones_too():
    assert {FICKLE.with_goal(ROME).goal_at(turn) for turn in range(5)} == {ROME}
