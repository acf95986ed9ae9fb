"""One run: an algorithm, its settings and a seed. It carries all that it needs with it."""

import platform
import tempfile
import threading
import traceback
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dialog_gym.common.isolation import global_generators_kept
from sb3_lhua.experiments.curves import Curve, Point
from sb3_lhua.experiments.envs import PackedEnv, digest, plain

if TYPE_CHECKING:
    from sb3_lhua.experiments.learners import Resolved

PACKAGES = ("sb3-lhua", "stable-baselines3", "sb3-contrib", "gymnasium", "torch", "numpy")

# Threads would share the global generators and the CPU clock, so a process takes runs in turn.
_ONE_AT_A_TIME = threading.Lock()


class Attempt(NamedTuple):
    """A run's points and the versions that gave them, or else the error that stopped it."""

    points: list[Point]
    versions: dict[str, str]
    error: str | None = None


@dataclass(frozen=True)
class Run:
    """Everything that decides a run's numbers.

    :param warm_start_log: The content of the log that the settings name, if they name one
    """

    algorithm: str
    settings: "Resolved"
    seed: int
    env: PackedEnv
    eval_env: PackedEnv
    eval_at: tuple[int, ...]
    eval_dialogs: int
    warm_start_log: bytes | None = None

    @cached_property
    def description(self) -> dict[str, Any]:
        """Plain data that two runs share exactly when one can stand in for the other."""
        settings = plain(self.settings.effective)
        if self.warm_start_log is not None:
            settings["warm_start_log"] = "sha256:" + digest(self.warm_start_log.hex())
        return {
            "algorithm": self.algorithm,
            "settings": settings,
            "masked": self.settings.masked,
            "seed": self.seed,
            "env": self.env.description,
            "eval_env": self.eval_env.description,
            "eval_at": list(self.eval_at),
            "eval_dialogs": self.eval_dialogs,
            "version": version("sb3-lhua"),
        }

    @cached_property
    def key(self) -> str:
        return digest(self.description)

    def attempt(self) -> Attempt:
        """Train and evaluate. An error is returned, not raised, so that other runs go on."""
        from sb3_lhua.torch_utils import one_thread

        try:
            # The number of threads can change a sum's last bit, and with it a whole run.
            with _ONE_AT_A_TIME, one_thread(), global_generators_kept():
                return Attempt(self._train(), versions())
        except (Exception, SystemExit):
            return Attempt([], {}, traceback.format_exc())

    def _train(self) -> list[Point]:
        from sb3_lhua.experiments.learners import find_learner

        if (here := version("sb3-lhua")) != self.description["version"]:
            raise RuntimeError(f"The worker has sb3-lhua {here}, not {self.description['version']}")
        learner = find_learner(self.algorithm)
        finish_importing_torch()
        env, settings = self.env.make(), dict(self.settings.given)
        with tempfile.TemporaryDirectory() as folder:
            if self.warm_start_log is not None:
                log = Path(folder, "warm-start.jsonl")
                log.write_bytes(self.warm_start_log)
                settings["warm_start_log"] = str(log)
            curve = Curve(self.eval_env.make(), set(self.eval_at), self.eval_dialogs, self.seed)
            learner.train(env, settings, self.seed, self.eval_at[-1], curve)
        if not curve.points or curve.points[-1]["real_dialogs"] != self.eval_at[-1]:
            raise RuntimeError(f"{self.algorithm} didn't stop at {self.eval_at[-1]} real dialogs")
        return curve.points


def finish_importing_torch() -> None:
    """The first optimiser imports a second's worth of modules, which is no part of training."""
    import torch

    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}
