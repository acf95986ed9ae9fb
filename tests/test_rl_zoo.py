"""RL Zoo trains and replays LHUA from the example's config."""

from pathlib import Path

from sb3_lhua import LHUA
from tests.snippets import output_of

ZOO = Path(__file__).parents[1] / "examples" / "rl_zoo" / "zoo.py"
ENV_ID = "MovieBookingSlots-v0"


def zoo(folder, command, flags):
    return output_of(ZOO, folder, command, "--algo", "lhua", "--env", ENV_ID, *flags.split())


def test_train_then_enjoy(tmp_path):
    zoo(tmp_path, "train", "-n 30 --seed 0 --eval-freq 15 --eval-episodes 2 --save-replay-buffer")
    run = tmp_path / "logs" / "lhua" / f"{ENV_ID}_1"
    assert {"best_model.zip", "replay_buffer.pkl"} <= {path.name for path in run.iterdir()}
    model = LHUA.load(run / ENV_ID)
    assert model.num_timesteps >= 30
    assert model.policy.net_arch == [128]
    assert model.env_spec["kwargs"]["slot_error_rate"] == 0.05

    replay = zoo(tmp_path, "enjoy", "-n 50")
    assert "Success rate:" in replay
    assert "agent:" in replay
