import numpy as np
import pandas as pd
import pytest

from sb3_lhua.experiments.plots import mean_k, plot_curves, plot_k
from sb3_lhua.experiments.summary import summarise
from sb3_lhua.experiments.tables import for_people, to_latex


def curves(label, x, *seeds, warm_start=0, ks=None):
    return pd.DataFrame(
        {
            "label": label,
            "seed": seed,
            "real_dialogs": at,
            "epoch": at - warm_start,
            "real_turns": 8 * at,
            "success": success[i],
            "cpu_seconds": at * (seed + 1) / 10,
            "mean_k": ks[i] if ks else np.nan,
        }
        for seed, success in enumerate(seeds)
        for i, at in enumerate(x)
    )


GOOD = curves("good", [0, 10, 20, 40], [0, 0.8, 0.9, 1.0], [0, 0.2, 0.6, 0.7])
LONG = curves("long", [0, 80], [0, 0.4])


def figures(label, **options):
    summary = summarise(pd.concat([GOOD, LONG]), **options).set_index(["label", "measure"])
    table = summary.loc[label, ["value", "low", "high", "worst_seed"]]
    return {measure: list(row) for measure, row in table.iterrows()}


def test_figures_worked_out_by_hand():
    found = figures("good", report_at=[10], lowest_from=20)
    # The mean curve reaches 0.75 at 20; one seed does so at 10 and the other never.
    assert found["dialogs to 0.75"] == [20, 10, np.inf, np.inf]
    assert found["CPU seconds to 0.75"] == [3, 1, np.inf, np.inf]
    assert found["success at 10"] == pytest.approx([0.5, 0.2, 0.8, 0.2])
    best, worst = (4 + 8.5 + 19) / 40, (1 + 4 + 13) / 40
    assert found["area, 0 to 40"] == pytest.approx([(best + worst) / 2, worst, best, worst])
    assert found["lowest from 20"][0] == 0.6


def test_a_longer_curve_is_cut_to_the_common_range_and_one_seed_has_no_interval():
    found = figures("long", report_at=[10])
    assert found["area, 0 to 40"] == pytest.approx([0.1, np.nan, np.nan, 0.1], nan_ok=True)
    assert "success at 10" not in found


def test_the_interval_is_close_to_the_normal_one_for_many_seeds():
    success = np.random.default_rng(0).normal(0.5, 0.1, 100)
    row = summarise(curves("a", [5], *success[:, None])).set_index("measure").loc["success at 5"]
    expected = success.mean() + np.array([-1.96, 1.96]) * success.std() / 10
    assert [row["low"], row["high"]] == pytest.approx(expected, abs=0.002)


def test_the_table_for_people():
    ((_, wide),) = for_people(summarise(pd.concat([GOOD, LONG]), report_at=[10]))
    assert list(wide["dialogs to 0.75"]) == ["20 [10, never] (never)", "never"]
    assert list(wide["success at 10"]) == ["0.50 [0.20, 0.80] (0.20)", ""]


def test_differences_are_paired_by_seed_within_each_task():
    # The seeds differ widely, and the gap between the two curves hardly at all.
    levels = np.linspace(0.1, 0.8, 8)[:, None]
    points = pd.concat(
        [
            curves("old", [5], *levels).assign(task="easy"),
            curves("new", [5], *(levels + 0.1)[:7]).assign(task="easy"),
            curves("old", [5], *levels).assign(task="hard"),
            curves("new", [5], *(levels - 0.05)).assign(task="hard"),
        ]
    )
    summary = summarise(points, baseline="old").set_index("measure").loc["success at 5 minus old"]
    assert summary[["task", "label", "seeds"]].to_numpy().tolist() == [
        ["easy", "new", 7],
        ["hard", "new", 8],
    ]
    found = summary[["value", "low", "high", "worst_seed"]].to_numpy()
    assert found == pytest.approx(np.array([[0.1] * 4, [-0.05] * 4]))


def test_return_turns_and_failed_dialogs_stand_beside_success():
    points = curves("a", [5], [0.2], [0.4]).assign(
        mean_return=[-10, 30], mean_turns=[8, 12], failed_dialogs=[1, 4]
    )
    summary = summarise(points).set_index("measure")[["value", "worst_seed"]]
    measures = ["return at 5", "turns at 5", "failed dialogs by 5"]
    assert summary.loc[measures].to_numpy().tolist() == [[10, -10], [10, 12], [2.5, 4]]


def test_a_fixed_policy_is_judged_by_its_level():
    script = curves("script", [10, 20], [0.5, 0.8], [0.7, 0.8]).assign(real_turns=0)
    points = pd.concat([script, GOOD])
    for threshold, dialogs in ((0.75, np.inf), (0.7, 0)):
        assert summarise(points, threshold)["value"][0] == dialogs
    summary = summarise(points, report_at=[40], baseline="script").set_index("measure")
    assert summary["value"]["success at 40 minus script"] == pytest.approx(0.85 - 0.7)


def test_the_latex_table_keeps_labels_as_text():
    points = pd.concat([GOOD, LONG.assign(label="[50% & \\input{x}_")])
    latex = to_latex(summarise(points, report_at=[10]))
    assert r"{good} & 0.50 {\scriptsize [0.20, 0.80]} \\" in latex
    assert r"{[50\% \& \textbackslash{}input\{x\}\_} & never & never & 0.100 \\" in latex


def test_each_task_has_a_panel_with_a_labelled_threshold():
    points = pd.concat([GOOD.assign(task="a"), LONG.assign(task="b"), GOOD.assign(task="b")])
    first, second = plot_curves(points, threshold=0.6).axes
    assert (first.get_title(), second.get_title()) == ("a", "b")
    assert first.lines[0].get_color() == second.lines[1].get_color() != second.lines[0].get_color()
    assert [text.get_text() for text in second.texts] == ["threshold 0.6"]


@pytest.mark.parametrize("real_turns", [0, 1])
def test_many_curves_differ_in_colour_or_line(real_turns):
    points = pd.concat(LONG.assign(label=str(n), real_turns=real_turns) for n in range(24))
    lines = plot_curves(points).axes[0].lines
    assert len({(line.get_color(), str(line._dash_pattern)) for line in lines}) == 24


def test_curves_show_the_mean_in_its_band():
    axes = plot_curves(pd.concat([GOOD, LONG]), log_x=True).axes[0]
    assert axes.lines[0].get_xydata() == pytest.approx(
        np.array([[10, 0.5], [20, 0.75], [40, 0.85]])
    )
    (band,) = axes.collections
    heights = band.get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max(), axes.get_xscale()) == (0.2, 1.0, "log")


def test_what_never_trains_is_drawn_level_across_the_figure():
    axes = plot_curves(pd.concat([GOOD.assign(real_turns=0), LONG])).axes[0]
    assert axes.lines[0].get_xydata() == pytest.approx(np.array([[0, 0.525], [80, 0.525]]))


def test_epochs_begin_after_the_warm_start():
    points = curves("a", [0, 100, 150], [0, 0.1, 0.5], warm_start=100)
    assert list(plot_curves(points, epochs=True).axes[0].lines[0].get_xdata()) == [0, 50]


def test_k_is_averaged_over_windows_of_epochs():
    points = curves("a", [100, 105, 125, 150], [0] * 4, warm_start=100, ks=[np.nan, 20, 10, 3])
    assert mean_k(points, 25, epochs=True).loc[0].to_dict() == {25: 12, 50: 3}
    assert list(plot_k(pd.concat([points, GOOD])).axes[0].lines[0].get_xdata()) == [125, 150]
    with pytest.raises(ValueError, match="no k to draw"):
        plot_k(GOOD)
