"""The example of a new method works from the command line, in its own folder."""

import json
import shutil
import sys
from pathlib import Path

from tests.sb3_lhua.cli.commands import QUICK, lhua, small_and_in_scratch_folder  # noqa: F401

EXAMPLE = Path(__file__).parents[3] / "examples" / "ensemble.py"


def test_it_is_trained_and_compared(monkeypatch):
    monkeypatch.delitem(sys.modules, "ensemble", raising=False)
    shutil.copy(EXAMPLE, ".")
    command = f"train --algorithm ensemble:EnsembleLHUA --set members=2 {QUICK} --dialogs 3"
    assert "EnsembleLHUA after 3 real dialogs" in lhua(command)

    table = lhua(
        f"compare -a ensemble:EnsembleLHUA,LHUA {QUICK} --dialogs 3 --seeds 1 "
        "--eval-dialogs 2 -j 1 --out out"
    )
    assert "ensemble:EnsembleLHUA" in table
    curves = json.loads(Path("out/comparison.json").read_text())["curves"].values()
    assert [curve["settings"].get("members") for curve in curves] == [3, None]
