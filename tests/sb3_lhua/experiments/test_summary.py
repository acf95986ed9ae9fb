import numpy as np
import pandas as pd
import pytest

from sb3_lhua.experiments.plots import mean_k, plot_curves, plot_k
from sb3_lhua.experiments.summary import summarise
from sb3_lhua.experiments.tables import for_people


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
