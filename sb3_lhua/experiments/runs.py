"""One run: an algorithm, its settings and a seed. It carries all that it needs with it."""

import platform
import tempfile
import threading
import traceback
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from dialog_gym.common.importing import search_current_folder
from dialog_gym.common.isolation import global_generators_kept
from sb3_lhua.experiments.contenders import CheckedSettings
from sb3_lhua.experiments.curves import Curve, Point
from sb3_lhua.experiments.envs import PackedEnv
from sb3_lhua.experiments.identity import digest, plain
from sb3_lhua.experiments.sources import check_same_code

PACKAGES = ("sb3-lhua", "stable-baselines3", "sb3-contrib", "gymnasium", "torch", "numpy")
# These settings change what is shown while a run trains, and none of its numbers.
DISPLAY_SETTINGS = ("tensorboard_log", "verbose")

# Threads would share the global generators and the CPU clock, so a process takes runs in turn.
_ONE_AT_A_TIME = threading.Lock()


class Attempt(NamedTuple):
    """A run's points and the versions that gave them, or else the error that stopped it.

    :param remark: What the contender has to add, such as the script that its search found
    """

    points: list[Point]
    versions: dict[str, str]
    error: str | None = None
    remark: str | None = None


class InputFile(NamedTuple):
    """A file that a setting names, read so that it can travel to another machine."""

    suffix: str
    content: bytes


@dataclass(frozen=True)
class Run:
    """Everything that decides a run's numbers, and where to log them.

    :param algorithm: What ``find_contender`` takes
    :param code: The fingerprint of our own code, and of each module of the user's that is needed
    :param files: The file behind each setting that names one
    :param label: The curve's name, for TensorBoard
    """

    algorithm: Any
    settings: CheckedSettings
    seed: int
    env: PackedEnv
    eval_env: PackedEnv
    eval_at: tuple[int, ...]
    eval_dialogs: int
    code: dict[str, str]
    files: dict[str, InputFile] = field(default_factory=dict)
    label: str = ""
    tensorboard_log: str | None = None

    @cached_property
    def description(self) -> dict[str, Any]:
        """Plain data that two runs share exactly when one can stand in for the other."""
        settings = self.settings.effective | {name: it.content for name, it in self.files.items()}
        return {
            "algorithm": plain(self.algorithm),
            "code": self.code,
            "settings": plain({k: v for k, v in settings.items() if k not in DISPLAY_SETTINGS}),
            "masked": self.settings.masked,
            "seed": self.seed,
            "env": self.env.description,
            "eval_env": self.eval_env.description,
            "eval_at": list(self.eval_at),
            "eval_dialogs": self.eval_dialogs,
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
                return self._train()
        except (Exception, SystemExit):
            return Attempt([], {}, traceback.format_exc())

    def _train(self) -> Attempt:
        from sb3_lhua.experiments.catalogue import find_contender
        from sb3_lhua.experiments.tensorboard import TensorBoardLog

        search_current_folder()
        contender, env = find_contender(self.algorithm), self.env.make()
        check_same_code(self.code)
        finish_importing_torch()
        settings, budget = dict(self.settings.given), self.eval_at[-1]
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            for name, file in self.files.items():
                settings[name] = str(Path(folder, name + file.suffix))
                Path(settings[name]).write_bytes(file.content)
            log = None
            if self.tensorboard_log:
                verbose = settings.get("verbose", 0)
                log = TensorBoardLog(self.tensorboard_log, self.label, self.seed, verbose)
                stack.enter_context(closing(log))
            curve = Curve(self.eval_env.make(), set(self.eval_at), self.eval_dialogs, self.seed)
            curve.log = log
            remark = contender.run(env, settings, self.seed, budget, curve)
        if not curve.points or curve.points[-1]["real_dialogs"] != budget:
            raise RuntimeError(f"{contender.name} didn't stop at {budget} real dialogs")
        return Attempt(curve.points, versions(), remark=remark)


def finish_importing_torch() -> None:
    """Build an optimiser, since the first one spends a second on imports, which isn't training."""
    import torch

    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}
