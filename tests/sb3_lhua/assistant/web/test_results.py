from pathlib import Path

import numpy as np
import pytest

from dialog_gym.logs import LogEntry, read_entries
from sb3_lhua.assistant.web.results import Results, mean, proportion

FORMAT_1 = Path(__file__).parents[3] / "fixtures" / "dialogs-format-1.jsonl"


# The expected ends are SciPy's, from binomtest(...).proportion_ci(method="wilson") and t.interval.
@pytest.mark.parametrize(
    ("successes", "n", "low", "high"),
    [(8, 10, 0.4902, 0.9433), (5, 5, 0.5655, 1), (0, 1, 0, 0.7935)],
)
def test_a_success_rate_has_wilsons_interval(successes, n, low, high):
    found = proportion(np.arange(n) < successes)
    assert found == pytest.approx((successes / n, low, high, n), abs=1e-4)


def test_a_mean_has_students_interval_within_the_scale_once_there_are_enough_values():
    values = np.array([2, 3, 4, 5, 5])
    assert mean(values, 0, 9) == pytest.approx((3.8, 2.181, 5.419, 5), abs=0.005)
    assert mean(values, 1, 5).high == 5
    assert mean(values[:4], 1, 5) == (3.5, None, None, 4)
    assert mean(values[:0], 1, 5) is None


def test_each_model_is_summed_up_over_its_own_finished_dialogs():
    def dialog(model, success, rating=None, turns=1):
        words = [("agent", "Hello"), ("user", "hi")] * turns
        return LogEntry(model=model, success=success, rating=rating, words=words)

    entries = [dialog("b", True, 5, 2), dialog("b", False, None, 4), dialog("b", None, None, 9)]
    only_left, many = Results([*entries * 50, dialog("a", None)]).by_model()
    assert only_left == ("a", 0, 1, None, None, None)
    assert (many.dialogs, many.left, many.rating.n) == (100, 50, 50)
    assert (many.success.mean, many.rating.mean, many.turns.mean) == (0.5, 5, 3)


def test_a_model_that_was_trained_further_is_not_pooled_with_its_earlier_self():
    models = [("a", "11"), ("a", "22"), ("a", "22"), ("b", "33")]
    entries = [LogEntry(model=name, version=version, success=True) for name, version in models]
    found = [(figures.model, figures.dialogs) for figures in Results(entries).by_model()]
    assert found == [("a (11)", 1), ("a (22)", 2), ("b", 1)]


def test_the_curve_follows_the_latest_dialogs():
    results = Results(LogEntry(success=success) for success in [False, None, False, True, True])
    curve = [(dialogs, rate.mean) for dialogs, rate in results.success_curve(window=2)]
    assert curve == [(1, 0), (2, 0), (3, 0.5), (4, 1)]
    assert Results().success_curve(window=2) == []


def test_a_log_of_format_1_has_results_too():
    (figures,) = Results(read_entries(FORMAT_1)).by_model()
    assert (figures.model, figures.success.mean, figures.rating) == ("(unnamed)", 0.5, None)
    assert figures.turns.mean > 2
